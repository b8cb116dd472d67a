//! The `reverie` program: a thin client, and the daemon that it starts.

mod agents;
mod cli;
mod client;
mod cmd;
mod command;
mod confinement;
mod daemon;
mod dashboard;
mod engines;
mod extension;
mod files;
mod hint;
mod home;
mod hooks;
mod mcp;
mod memory;
mod narration;
mod project;
mod protocol;
mod repo;
mod runner;
mod session;
mod settings;
mod shelf;
mod shell;

/// With the system's, a rebuild spends a third of its time allocating.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    cli::run().into()
}
