use super::{NOTHING, repo};
use crate::inspect::column;
use crate::support::{Env, Ran};

#[test]
fn a_conclusion_holds_on_its_branch_and_on_all_once_accepted() {
    const CLAIM: &str = "soft_str must hand back a Markup as it came, or escape(soft_str(value)) escapes it twice";
    let env = repo();
    let states = || column(&env.json("recall soft_str")["conclusions"], "state");
    env.git("checkout -b fix/markup-escape");
    let id = env.capture(&format!("'{CLAIM}' --file money.py:3-4"));
    assert_eq!(states(), ["captured"]);

    env.git("checkout -b feature/templates main");
    assert_eq!(states(), NOTHING);
    env.ok("review --list").has("in project on fix/markup-escape").has(CLAIM);
    env.ok(&format!("review --decide {id}=accept"));
    for branch in ["main", "fix/markup-escape", "feature/templates"] {
        env.git(&format!("checkout {branch}"));
        assert_eq!(states(), ["accepted"]);
    }
    env.ok("status").has("on feature/templates; memory has 1 accepted, 0 to review");
    assert_eq!(env.git("status --porcelain --ignored").text, "");
}

#[test]
fn worktrees_clones_and_a_moved_checkout_are_one_repo() {
    let env = repo();
    env.accepted("Shared");
    env.capture("'On main'");
    env.write("src/deep/file", "");
    assert_eq!(env.recalled_in("src/deep"), ["On main", "Shared"]);
    env.git("worktree add ../tree");
    assert_eq!(env.recalled_in("../tree"), ["Shared"]);
    env.commit("Second");
    env.git("clone . ../clone");
    env.git(&format!("clone --depth 1 file://{}/clone ../shallow", env.root.display()));
    assert_eq!(env.recalled_in("../shallow"), ["On main", "Shared"]);
    env.run_in("../clone", "capture 'From the clone'").exits(0);

    std::fs::rename(&env.project, env.root.join("moved")).unwrap();
    env.git_in_new_project();
    assert_eq!(env.recalled_in("../moved"), ["From the clone", "On main", "Shared"]);
    assert_eq!(env.recalled(""), NOTHING);
    assert_eq!(env.json("repos")["repos"].as_array().unwrap().len(), 1);
}

impl Env {
    fn git_in_new_project(&self) {
        std::fs::create_dir(&self.project).unwrap();
        self.git("init --initial-branch main");
    }
}

#[test]
fn repos_that_share_only_a_name_or_a_template_are_two() {
    let env = repo();
    env.git("remote add origin git@example.test:team/shop.git");
    env.accepted("Local");
    env.accepted("Everywhere --global");
    env.git("init ../other/project");
    env.git("clone . ../from-template");
    env.git("-C ../from-template remote set-url origin https://example.test/team/blog");
    for folder in ["../other/project", "../from-template"] {
        env.run_in(folder, "capture Early").exits(2).has("next: reverie enable");
        env.run_in(folder, "enable").exits(0);
        assert_eq!(env.recalled_in(folder), ["Everywhere"]);
    }
    env.git("clone . ../by-https");
    env.git("-C ../by-https remote set-url origin https://user:Zq9secret@example.test/team/shop");
    assert_eq!(env.recalled_in("../by-https"), ["Everywhere", "Local"]);
    env.ok("repos").has("project [enabled] 2 accepted, 0 to review").has("example.test/team/shop");
    assert!(crate::inspect::files_holding(&env.home(), "Zq9").is_empty());
}

#[test]
fn a_disabled_repo_captures_and_serves_nothing_and_loses_nothing() {
    let env = repo();
    env.accepted("Kept --global");
    env.ok("disable");
    env.run("capture More").exits(2).has("next: reverie enable");
    assert_eq!(env.recalled(""), NOTHING);
    env.ok("repos").has("[disabled] 1 accepted");
    env.ok("enable");
    assert_eq!(env.recalled(""), ["Kept"]);
    env.run_in("..", "enable").exits(2).has("is not in one");
}

#[test]
fn candidates_follow_a_renamed_branch_and_not_its_old_name() {
    let env = repo();
    env.git("checkout -b wip");
    env.capture("Before");
    env.git("branch -m wip middle");
    env.git("branch -m middle fix/final");
    env.git("checkout -b wip");
    env.capture("After");
    env.ok("kill");
    assert_eq!(env.recalled(""), ["After"]);
    env.git("checkout fix/final");
    assert_eq!(env.recalled(""), ["Before"]);
}

#[test]
fn a_repo_with_no_commit_keeps_its_memory_through_the_first() {
    let env = Env::new();
    env.git("init --initial-branch master");
    env.ok("enable");
    env.capture("Early");
    env.git("branch -m main");
    env.commit("First");
    assert_eq!(env.recalled(""), ["Early"]);
    env.git("checkout -b other");
    assert_eq!(env.recalled(""), NOTHING);
}

#[test]
fn a_rebase_stays_on_its_branch_and_a_detached_head_has_its_own() {
    let env = repo();
    env.git("checkout -b topic");
    env.capture("Topic");
    env.write("money.py", "topic\n");
    env.commit("Topic");
    env.git("checkout main");
    env.write("money.py", "main\n");
    env.commit("Main");
    Ran::of(&mut env.program("git", "-c user.name=T -c user.email=t@example.test rebase main topic")).exits(1);
    assert_eq!(env.recalled(""), ["Topic"]);
    env.git("rebase --abort");

    env.git("checkout --detach main~1");
    env.capture("Detached");
    env.commit("Detached");
    assert_eq!(env.recalled(""), ["Detached"]);
    for elsewhere in ["--detach main", "main"] {
        env.git(&format!("checkout {elsewhere}"));
        assert_eq!(env.recalled(""), NOTHING);
    }
    env.ok("review --list").has("on (detached at ");
    env.git("checkout --detach main~1");
    env.git("switch -c kept");
    assert_eq!(env.recalled(""), ["Detached"]);
}

#[test]
fn candidates_of_a_finished_branch_stay_in_review() {
    let env = repo();
    for branch in ["landed", "tidied", "dropped", "begun"] {
        env.git(&format!("checkout -b {branch} main"));
        env.capture(&format!("'From {branch}'"));
        if branch != "begun" {
            env.commit(branch);
        }
    }
    for line in ["checkout main", "merge landed", "merge --no-edit tidied", "branch -D tidied dropped"] {
        env.git(line);
    }
    let listed = env.run_in("..", "review --list --json").json();
    assert_eq!(column(&listed["conclusions"], "branch_state"), ["merged", "merged_and_deleted", "deleted", "null"]);
    assert_eq!(env.recalled(""), NOTHING);
}

#[test]
fn a_project_parts_from_its_starter_kit_with_its_origin() {
    let env = repo();
    env.git("remote add origin https://example.test/starter");
    env.accepted("Private");
    env.git("clone . ../next");
    env.git("-C ../next remote set-url origin https://example.test/starter");
    env.git("remote set-url origin https://example.test/shop");
    assert_eq!(env.recalled_in("../next"), NOTHING);

    env.ok("export ../shop.zip --repo");
    let other = Env::new();
    other.git(&format!("clone {} .", env.project.display()));
    other.git("remote set-url origin https://example.test/blog");
    other.ok("enable");
    other.ok(&format!("import {}/shop.zip", env.root.display()));
    assert_eq!(other.recalled(""), NOTHING);
}
