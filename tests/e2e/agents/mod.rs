//! What coding agents use: the MCP server and the hooks.

mod extraction;
mod hooks;
mod mcp;
mod sdk;
