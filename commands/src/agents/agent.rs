//! The agents, and where each keeps its settings.

use std::fmt;
use std::path::PathBuf;

use reverie_core::{Error, Result};
use serde::{Deserialize, Serialize};

use crate::protocol::Caller;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, clap::ValueEnum, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Agent {
    #[value(alias = "claude-code")]
    Claude,
    Cursor,
    Codex,
    Opencode,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Part {
    Server,
    Hooks,
    Plugin,
    Skill,
}

/// A file in which one part of reverie is registered with one agent.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Place {
    pub agent: Agent,
    pub part: Part,
    pub path: PathBuf,
}

pub struct Folders<'a> {
    caller: &'a Caller,
    pub user: PathBuf,
}

impl Agent {
    pub const ALL: [Self; 4] = [Self::Claude, Self::Cursor, Self::Codex, Self::Opencode];

    /// As `--only` takes it, which is also the name of its program.
    pub fn name(self) -> &'static str {
        match self {
            Self::Claude => "claude",
            Self::Cursor => "cursor",
            Self::Codex => "codex",
            Self::Opencode => "opencode",
        }
    }

    pub fn found(caller: &Caller) -> Result<Vec<Self>> {
        let folders = Folders::of(caller)?;
        let on_path = |name| which::which_in(name, caller.var("PATH"), &caller.cwd).is_ok();
        let is_found = |agent: &Self| {
            folders.of_agent(*agent).is_dir()
                || on_path(agent.name())
                || (*agent == Self::Claude && folders.claude_state().is_file())
                || (*agent == Self::Cursor && on_path("cursor-agent"))
        };
        Ok(Self::ALL.into_iter().filter(is_found).collect())
    }
}

impl<'a> Folders<'a> {
    pub fn of(caller: &'a Caller) -> Result<Self> {
        let user = caller.var("HOME").map(|home| caller.cwd.join(home)).or_else(std::env::home_dir);
        Ok(Self { caller, user: user.ok_or_else(|| Error::refused("there is no home folder", "set HOME"))? })
    }

    fn named(&self, variable: &str, default: &str) -> PathBuf {
        self.caller.var(variable).map_or_else(|| self.user.join(default), |path| self.caller.cwd.join(path))
    }

    pub fn config(&self) -> PathBuf {
        self.named("XDG_CONFIG_HOME", ".config")
    }

    fn claude_state(&self) -> PathBuf {
        self.named("CLAUDE_CONFIG_DIR", "").join(".claude.json")
    }

    fn of_agent(&self, agent: Agent) -> PathBuf {
        match agent {
            Agent::Claude => self.named("CLAUDE_CONFIG_DIR", ".claude"),
            Agent::Cursor => self.user.join(".cursor"),
            Agent::Codex => self.named("CODEX_HOME", ".codex"),
            Agent::Opencode => self.config().join("opencode"),
        }
    }

    /// Every file that may hold an entry. OpenCode merges three for its servers, of which the first here wins.
    pub fn places(&self, agent: Agent) -> Vec<Place> {
        let folder = self.of_agent(agent);
        let inside = |part, name| (part, folder.join(name));
        let mut places = match agent {
            Agent::Claude => vec![(Part::Server, self.claude_state()), inside(Part::Hooks, "settings.json")],
            Agent::Cursor => vec![inside(Part::Server, "mcp.json"), inside(Part::Hooks, "hooks.json")],
            Agent::Codex => vec![inside(Part::Server, "config.toml"), inside(Part::Hooks, "hooks.json")],
            Agent::Opencode => vec![
                inside(Part::Server, "opencode.jsonc"),
                inside(Part::Server, "opencode.json"),
                inside(Part::Server, "config.json"),
                inside(Part::Plugin, "plugins/reverie.js"),
            ],
        };
        let skills = if agent == Agent::Claude { folder } else { self.user.join(".agents") };
        places.push((Part::Skill, skills.join("skills/reverie/SKILL.md")));
        places.into_iter().map(|(part, path)| Place { agent, part, path }).collect()
    }
}

impl fmt::Display for Agent {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(match self {
            Self::Claude => "Claude Code",
            Self::Cursor => "Cursor",
            Self::Codex => "Codex",
            Self::Opencode => "OpenCode",
        })
    }
}

impl fmt::Display for Part {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(match self {
            Self::Server => "MCP server",
            Self::Hooks => "hooks",
            Self::Plugin => "plugin",
            Self::Skill => "skill",
        })
    }
}
