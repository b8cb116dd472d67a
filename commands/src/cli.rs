//! The table of commands. Each one's flags, help and work are in its own file under `cmd/`.

mod help;
#[cfg(test)]
mod tests;

use clap::{Parser, Subcommand};
use reverie_core::{Error, Result};
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::client::{Client, print};
use crate::cmd::{
    admin, agent, checkpoint, dashboard, drive, extension, log, memory, page, plan, policy, run, runs, voice,
};
use crate::command::Command;
use crate::daemon::Context;
use crate::hooks;
use crate::protocol::{Caller, Output};

/// A browser and a memory for coding agents, on one append-only log
///
/// Exit codes: 0 done, 1 a check or spec failed, 2 refused or stopped for input, 3 error, 4 no such session.
#[derive(Parser)]
#[command(
    name = "reverie",
    version,
    after_help = "Start with: reverie demo, or reverie start --url http://localhost:3000"
)]
pub struct Cli<R: Subcommand = Request> {
    /// The session to use [default: $REVERIE_SESSION, or this project's `default`]
    #[arg(long, global = true, value_name = "NAME", help_heading = "Global options")]
    session: Option<String>,
    /// Use your own browser, by its id from `browsers`, in place of a session
    #[arg(long = "browser", global = true, value_name = "ID", help_heading = "Global options")]
    own_browser: Option<String>,
    /// Print one JSON value instead of text
    #[arg(long, global = true, help_heading = "Global options")]
    json: bool,
    #[command(subcommand)]
    command: AnyCommand<R>,
}

#[derive(Subcommand)]
enum AnyCommand<R: Subcommand> {
    #[command(flatten)]
    Daemon(Box<R>),
    #[command(flatten)]
    Local(Local),
}

macro_rules! requests {
    ($($(#[$meta:meta])* $name:ident($args:ty),)*) => {
        /// Everything that the daemon can be asked.
        #[derive(Subcommand, Serialize, Deserialize)]
        // Setting out the flags of every command would take half of a quick command's time.
        #[command(defer = true)]
        pub enum Request { $($(#[$meta])* $name($args),)* }

        #[derive(Subcommand)]
        #[allow(dead_code, clippy::large_enum_variant, reason = "only its grammar is used")]
        enum Described { $($(#[$meta])* $name($args),)* }

        impl Request {
            pub fn prepare(&mut self, caller: &Caller) -> Result<()> {
                match self { $(Self::$name(args) => args.prepare(caller),)* }
            }

            pub fn run(self, cx: &Context) -> futures_util::future::BoxFuture<'_, Result<Output>> {
                match self { $(Self::$name(args) => Box::pin(async move { Ok(cx.render(args.run(cx).await?)) }),)* }
            }
        }
    };
}

requests! {
    Test(run::test::Args),
    Replay(run::replay::Args),
    Start(run::start::Args),
    Status(admin::status::Args),
    Stop(run::stop::Args),
    #[command(visible_alias = "snapshot")]
    Observe(page::observe::Args),
    Goto(page::goto::Args),
    Back(page::back::Args),
    Nav(page::nav::Args),
    Click(page::click::Args),
    Fill(page::fill::Args),
    Type(page::type_keys::Args),
    Secret(page::secret::Args),
    Select(page::select::Args),
    Act(page::act::Args),
    Press(page::press::Args),
    Hover(page::hover::Args),
    Scroll(page::scroll::Args),
    Drag(page::drag::Args),
    Upload(page::upload::Args),
    Dialog(page::dialog::Args),
    Check(page::check::Args),
    Wait(page::wait::Args),
    Text(page::text::Args),
    Screenshot(page::screenshot::Args),
    Console(page::console::Args),
    Network(page::network::Args),
    Eval(page::eval::Args),
    Cdp(page::cdp::Args),
    Route(page::route::Args),
    Resize(page::resize::Args),
    State(page::state::Args),
    Batch(page::batch::Args),
    Tabs(page::tabs::Args),
    Tab(page::tab::Args),
    Open(page::open::Args),
    Close(page::close::Args),
    #[command(visible_alias = "focus")]
    Switch(page::switch::Args),
    TidyTabs(page::tidy_tabs::Args),
    Do(drive::delegate::Args),
    Goal(drive::goal::Args),
    Suggest(drive::suggest::Args),
    Accept(drive::accept::Args),
    Reject(drive::reject::Args),
    Auto(drive::auto::Args),
    Step(drive::step::Args),
    Run(drive::run::Args),
    Pilot(drive::pilot::Args),
    Key(drive::key::Args),
    Say(voice::say::Args),
    Ask(voice::ask::Args),
    Reply(voice::reply::Args),
    Recap(voice::recap::Args),
    Audio(voice::audio::Args),
    Spec(plan::spec::Args),
    Plan(plan::plan_steps::Args),
    Mark(plan::mark::Args),
    Note(plan::note::Args),
    Progress(plan::progress::Args),
    History(run::history::Args),
    Events(run::events::Args),
    Runs(runs::Args),
    Walkthrough(runs::walkthrough::Args),
    Checkpoint(checkpoint::raise::Args),
    Checkpoints(checkpoint::list::Args),
    Resolve(checkpoint::resolve::Args),
    #[command(skip)]
    Begin(checkpoint::exec::Begin),
    Ui(dashboard::ui::Args),
    Watch(dashboard::watch::Args),
    Browsers(extension::browsers::Args),
    Groups(extension::groups::Args),
    Group(extension::group::Args),
    Ungroup(extension::ungroup::Args),
    Audit(policy::audit::Args),
    Policy(policy::rules::Args),
    Enable(memory::enable::Args),
    Disable(memory::disable::Args),
    Repos(memory::repos::Args),
    Capture(memory::capture::Args),
    Recall(memory::recall::Args),
    Review(memory::review::Args),
    Revise(memory::revise::Args),
    Retire(memory::retire::Args),
    Forget(memory::forget::Args),
    Export(memory::export::Args),
    Import(memory::import::Args),
    Reset(memory::reset::Args),
    #[command(skip)]
    Brief(agent::brief::Brief),
    #[command(skip)]
    Harvest(agent::harvest::Harvest),
    #[command(skip)]
    Rebuild(log::rebuild::Args),
    #[command(skip)]
    Exit(admin::kill::Args),
    #[command(skip)]
    HandOver(admin::restart::HandOver),
}

/// Commands that must work with no daemon, or that manage it.
#[derive(Subcommand)]
enum Local {
    #[command(subcommand)]
    Model(memory::model::Command),
    Exec(checkpoint::exec::Args),
    Demo(run::demo::Args),
    Mcp(agent::mcp::Args),
    Hook(agent::hook::Args),
    Install(agent::install::Args),
    Uninstall(agent::uninstall::Args),
    Extension(extension::stage::Args),
    Allow(extension::allow::Args),
    #[command(hide = true)]
    NativeHost(extension::host::Args),
    Init(admin::init::Args),
    #[command(subcommand)]
    Log(log::Command),
    Logs(admin::logs::Args),
    Doctor(admin::doctor::Args),
    Completions(admin::completions::Args),
    Daemon(admin::daemon::Args),
    #[command(visible_alias = "reload")]
    Restart(admin::restart::Args),
    Kill(admin::kill::Args),
}

impl Local {
    fn run(self, client: &Client) -> Result<Output> {
        match self {
            Self::Model(command) => command.run(client),
            Self::Exec(args) => args.run(client),
            Self::Demo(args) => args.run(client),
            Self::Mcp(args) => args.run(client),
            Self::Hook(args) => args.run(client),
            Self::Install(args) => args.run(client),
            Self::Uninstall(args) => args.run(client),
            Self::Extension(args) => args.run(client),
            Self::Allow(args) => args.run(client),
            Self::NativeHost(args) => args.run(client),
            Self::Init(args) => args.run(client),
            Self::Log(command) => command.run(client),
            Self::Logs(args) => args.run(client),
            Self::Doctor(args) => args.run(client),
            Self::Completions(args) => args.run(client),
            Self::Daemon(args) => args.run(client),
            Self::Restart(args) => args.run(client),
            Self::Kill(args) => args.send(client),
        }
    }
}

/// Every command with its flags, for help and completions.
pub fn grammar() -> clap::Command {
    <Cli<Described> as clap::CommandFactory>::command()
}

/// Returns the exit code.
pub fn run() -> u8 {
    let cli = match <Cli>::try_parse() {
        Ok(cli) => cli,
        Err(usage) if usage.use_stderr() && hooks::is_called() => return hooks::despite(&usage_error(&usage)),
        Err(usage) => return explain(usage),
    };
    let is_hook = matches!(cli.command, AnyCommand::Local(Local::Hook(_)));
    let result = Client::new(cli.session, cli.own_browser, cli.json).and_then(|client| match cli.command {
        AnyCommand::Daemon(request) => match *request {
            Request::Review(args) if args.is_interactive(&client) => memory::review::terminal::run(&client, args),
            request if dashboard::opens_browser(&request) => dashboard::call_and_open(&client, request),
            request => client.call(request),
        },
        AnyCommand::Local(local) => local.run(&client),
    });
    if is_hook {
        return print::result(Ok(result.unwrap_or_default()), false);
    }
    print::result(result, cli.json)
}

/// Answers a command line that runs nothing: it asks for help, or is wrong.
fn explain(usage: clap::Error) -> u8 {
    let words: Vec<_> = std::env::args_os().collect();
    let is_version = usage.kind() == clap::error::ErrorKind::DisplayVersion;
    let wants_json = words.iter().any(|word| word == "--json");
    if is_version && !wants_json {
        usage.exit();
    }
    let answer = help::asked_for(&words);
    if !wants_json {
        answer.unwrap_or(usage).exit();
    }
    let result = match answer.filter(|answer| !answer.use_stderr()) {
        Some(answer) => Ok(Output { body: json!({ "text": answer.to_string() }).to_string(), exit_code: 0 }),
        None => Err(Error { hint: help::hint_for(&words), ..usage_error(&usage) }),
    };
    print::result(result, true)
}

/// Parses one of an enum's variants by the name that it has in JSON.
pub fn by_name<T: serde::de::DeserializeOwned>(name: &str) -> Result<T, serde_json::Error> {
    serde_json::from_value(name.to_lowercase().into())
}

pub fn usage_error(usage: &clap::Error) -> Error {
    let text = usage.to_string();
    let cause = text.split("\n\n").next().unwrap_or_default().trim_start_matches("error: ");
    Error::refused(reverie_core::text::one_line(cause), "run the command with --help")
}
