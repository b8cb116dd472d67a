//! The dashboard and reports, in real Chromium that reverie itself drives.

mod access;
mod audit;
mod frames;
mod live;
mod memory;
mod runs;

use crate::support::Env;

const SHOP: &str = "<h1>Shop</h1><label>Name <input></label><p id=out>empty</p>
    <button onclick=\"console.error('stock is low'); fetch('/slow?status=500'); out.innerText = '1 item'\">Add</button>";

/// Runs a spec whose second step expects `total`, and returns the exit code.
fn run_spec(env: &Env, file: &str, title: &str, total: &str) -> i32 {
    let steps = format!("1. Type 'Ada' into Name and click Add.\n2. Check that the page shows '{total}'.\n");
    env.write(file, format!("# {title}\n\n## Steps\n{steps}"));
    env.run(&format!("test {file} --timeout 2 --url {}", env.site.page("/", SHOP))).code
}
