use super::{MONEY, repo};

#[test]
fn a_conclusion_is_stale_only_in_a_tree_where_its_lines_changed() {
    let env = repo();
    env.accepted("'Rounding happens once' --file money.py:3-4");
    env.git("worktree add ../tree");
    env.write("money.py", "def cents(price):\r\n    return round(price * 100)\r\n");
    env.ok("recall").has("(money.py:1-2)").lacks("STALE");
    env.write("money.py", MONEY.replace("round", "int"));
    env.ok("recall rounding").has("STALE: money.py:3-4 changed");
    assert_eq!(env.json("recall")["conclusions"][0]["stale"], true);
    env.run_in("../tree", "recall").has("Rounding").lacks("STALE");
    std::fs::remove_file(env.project.join("money.py")).unwrap();
    env.ok("recall").has("STALE: money.py is gone");
    env.git("checkout money.py");
    env.ok("recall").lacks("STALE");
}

#[test]
fn a_file_is_followed_through_renames() {
    let env = repo();
    env.write("tax.py", MONEY.replace("cents", "tax").replace("import math", "RATE = 19\nZONES = []"));
    env.accepted("'Rounding happens once' --file money.py:3-4 --file tax.py");
    env.commit("Tax");
    std::fs::rename(env.project.join("money.py"), env.project.join("untracked.py")).unwrap();
    env.ok("recall").has("(untracked.py:3-4)").lacks("STALE");
    env.commit("Moved");
    env.write("untracked.py", "# Much longer now.\n".repeat(50) + MONEY);
    env.commit("Grown");
    env.git("mv untracked.py prices.py");
    env.git("mv tax.py vat.py");
    env.ok("recall").has("(prices.py:53-54) (vat.py)").lacks("STALE");
    env.commit("Again");
    env.write("vat.py", "RATE = 7\n");
    env.ok("recall").has("(prices.py:53-54)").has("STALE: vat.py changed");
}

#[test]
fn a_global_conclusion_is_not_held_against_another_repo() {
    let env = repo();
    env.accepted("'Floats round wrongly' --global --file money.py");
    env.git("init ../other");
    env.run_in("../other", "recall").has("Floats").lacks("STALE");
}
