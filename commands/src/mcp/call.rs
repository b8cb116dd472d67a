//! One tool call, from its arguments to its result.

use std::net::Shutdown;
use std::path::Path;

use base64::prelude::{BASE64_STANDARD, Engine};
use clap::Parser;
use reverie_core::{Error, Result};
use rmcp::RoleServer;
use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock, InputResponses, ProgressNotificationParam,
};
use rmcp::service::RequestContext;
use tokio::sync::mpsc;

use super::tools::{self, Use};
use super::{Server, folder, script};
use crate::cli::{Request, usage_error};
use crate::client::{Client, Listener, print};
use crate::cmd::agent::brief::Brief;
use crate::cmd::page::batch::{self, Line};
use crate::protocol::{Caller, Output};
use crate::{files, project};

const MAX_PICTURE_BYTES: u64 = 4 << 20;

pub struct Call<'a> {
    server: &'a Server,
    pub client: Client,
    pub context: RequestContext<RoleServer>,
    /// What the person put into the forms of an earlier try of this call.
    pub responses: InputResponses,
}

/// Keeps what a command prints on its way, and passes it on as progress.
struct Relay(Vec<String>, mpsc::UnboundedSender<String>);

impl Listener for Relay {
    fn progress(&mut self, text: &str) {
        let _ = self.1.send(text.to_owned());
    }

    fn part(&mut self, text: &str) -> std::io::Result<()> {
        self.progress(text);
        self.0.push(text.to_owned());
        Ok(())
    }
}

/// The request that these words make on the command line.
pub fn request(words: impl IntoIterator<Item: Into<String>>) -> Result<Request> {
    Ok(Line::try_parse_from(words.into_iter().map(Into::into)).map_err(|usage| usage_error(&usage))?.request)
}

pub fn text(body: &str) -> ContentBlock {
    ContentBlock::text(print::escaped(body))
}

impl<'a> Call<'a> {
    pub async fn answer(
        server: &'a Server,
        params: CallToolRequestParams,
        context: RequestContext<RoleServer>,
    ) -> CallToolResponse {
        let (client, responses) = (server.client.clone(), params.input_responses.unwrap_or_default());
        let mut call = Self { server, client, context, responses };
        let response = call.run(&params.name, params.arguments.unwrap_or_default()).await;
        let mut response = response.unwrap_or_else(|error| call.result(&print::describe(&error), true).into());
        if let CallToolResponse::Complete(result) = &mut response {
            result.content.extend(call.greeting().await);
        }
        response
    }

    async fn run(&mut self, name: &str, mut arguments: rmcp::model::JsonObject) -> Result<CallToolResponse> {
        let workspace = self.server.roots.workspace(&self.client.caller, &self.context).await;
        self.client.caller.cwd = workspace.clone();
        if let Some(path) = arguments.remove("repo_path").filter(|path| !path.is_null()) {
            self.client.caller.cwd = folder::named(&workspace, path.as_str().unwrap_or(&path.to_string()))?;
        }
        let flags =
            |flag: &'static str, values: Vec<String>| values.into_iter().map(move |value| format!("--{flag}={value}"));
        let words = |name: &str| vec![name.to_owned()].into_iter();
        let wanted = Use::parse(name, arguments)?;
        if matches!(wanted, Use::Browser(_) | Use::Specs(_)) {
            folder::keep_policy_of(&workspace, &self.client.caller)?;
        }
        let output = match wanted {
            Use::Browser(tools::Browser { commands, session }) => self.script(&commands, session, &workspace).await?,
            Use::Specs(tools::Specs { command }) => self.script(&[command], None, &workspace).await?,
            Use::Screenshot(tools::Screenshot { full, session }) => return self.screenshot(full, session).await,
            Use::Recall(tools::Recall { query, limit }) => {
                let limit = flags("limit", limit.iter().map(u32::to_string).collect());
                self.send(request(words("recall").chain(limit).chain(words("--")).chain(query))?).await?
            }
            Use::Capture(tools::Capture { text, files, kind, global }) => {
                let flags = flags("file", files.unwrap_or_default()).chain(flags("kind", Vec::from_iter(kind)));
                let flags = flags.chain((global == Some(true)).then(|| "--global".to_owned()));
                self.send(request(words("capture").chain(flags).chain(words("--")).chain([text]))?).await?
            }
            Use::Revise(tools::Revise { id, text, files }) => {
                self.send(request(words("revise").chain(flags("file", files)).chain(words("--")).chain([id, text]))?)
                    .await?
            }
            Use::Review(tools::Review { id }) => return self.review(id).await,
            Use::Enable(tools::Enable { on }) => return self.enable(on).await,
        };
        Ok(self.result(&output.body, output.exit_code != 0).into())
    }

    /// Next steps are given as the tools take them, and not as a shell would.
    pub fn result(&self, body: &str, is_error: bool) -> CallToolResult {
        let [session, browser] =
            [&self.client.caller.session, &self.client.caller.browser].map(|name| name.as_deref().unwrap_or_default());
        let body = body
            .replace(&format!("reverie --session {session} "), "")
            .replace(&format!("reverie --browser {browser} "), "")
            .replace("next: reverie enable", "next: go on without memory, unless the user wants it: then call enable")
            .replace("next: reverie ", "next: ")
            .replace("use another --session", "give another `session`");
        if is_error { CallToolResult::error(vec![text(&body)]) } else { CallToolResult::success(vec![text(&body)]) }
    }

    fn take_session(&mut self, further: Option<String>) -> Result<()> {
        let is_named = self.client.caller.session.is_some() || self.client.caller.browser.is_some();
        if further.is_some() || !is_named {
            let agent = self.context.client_info().map_or_default(|agent| agent.name);
            self.client.caller.session =
                Some(self.server.leases.session(&self.client.home, &agent, further.as_deref())?);
        }
        Ok(())
    }

    async fn script(&mut self, commands: &[String], session: Option<String>, workspace: &Path) -> Result<Output> {
        if let [only] = commands
            && let Some(body) = script::help(only)
        {
            return Ok(Output { body, exit_code: 0 });
        }
        self.take_session(session)?;
        let (cwd, commands) =
            (&self.client.caller.cwd, commands.iter().map(|line| script::as_meant(line)).collect::<Vec<_>>());
        let project =
            Some(project::root(cwd)).filter(|root| *root == project::root(workspace) || root.join(".git").exists());
        let batch =
            batch::Args::parse(&commands, &self.client.caller, |line| script::vet(line, cwd, project.as_deref()))?;
        self.exchange(self.client.caller.clone(), Request::Batch(batch)).await
    }

    async fn screenshot(&mut self, full: Option<bool>, session: Option<String>) -> Result<CallToolResponse> {
        self.take_session(session)?;
        let words = ["screenshot", "--format=jpeg"].into_iter().chain((full == Some(true)).then_some("--full"));
        let path = self.send(request(words)?).await?.body;
        let jpeg = files::read_bytes(Path::new(&path), MAX_PICTURE_BYTES)
            .map_err(|error| Error { hint: "scroll, and take it without `full`".to_owned(), ..error })?;
        let picture = ContentBlock::image(BASE64_STANDARD.encode(jpeg), "image/jpeg");
        Ok(CallToolResult::success(vec![picture, text(&path)]).into())
    }

    /// The question whether to turn memory on, if this repo has never been asked about.
    async fn greeting(&self) -> Option<ContentBlock> {
        let is_first = self.server.greeted.lock().insert(self.client.caller.cwd.clone());
        let offer = if is_first { self.send(Request::Brief(Brief::Offer)).await.ok()?.body } else { return None };
        (!offer.is_empty()).then(|| text(&offer))
    }

    pub async fn send(&self, request: Request) -> Result<Output> {
        self.send_as(self.client.caller.clone(), request).await
    }

    pub async fn send_as(&self, caller: Caller, mut request: Request) -> Result<Output> {
        request.prepare(&caller)?;
        self.exchange(caller, request).await
    }

    pub async fn ask<T: serde::de::DeserializeOwned + Send + 'static>(&self, request: Request) -> Result<T> {
        let client = self.client.clone();
        tokio::task::spawn_blocking(move || client.ask(request)).await.map_err(crashed)?
    }

    /// If the agent cancels the call, the daemon sees its client leave, as at Ctrl-C.
    async fn exchange(&self, caller: Caller, request: Request) -> Result<Output> {
        let client = self.client.clone();
        let mut connection = tokio::task::spawn_blocking(move || client.connect()).await.map_err(crashed)??;
        let (mut handle, (sender, mut news)) = (connection.handle(), mpsc::unbounded_channel());
        let mut exchange = tokio::task::spawn_blocking(move || {
            let mut relay = Relay(vec![], sender);
            let output = connection.exchange_with(&caller, request, &mut relay)?;
            relay.0.push(output.body);
            Ok(Output { body: relay.0.join("\n").trim_end().to_owned(), ..output })
        });
        let (token, mut count) = (self.context.meta.get_progress_token(), 0.0);
        loop {
            tokio::select! {
                output = &mut exchange => return output.map_err(crashed)?,
                () = self.context.ct.cancelled(), if handle.is_some() => {
                    let _ = handle.take().map(|handle| handle.shutdown(Shutdown::Both));
                }
                Some(message) = news.recv() => if let Some(token) = token.clone() {
                    count += 1.0;
                    let progress = ProgressNotificationParam::new(token, count).with_message(message);
                    let _ = self.context.peer.notify_progress(progress).await;
                },
            }
        }
    }
}

fn crashed(_: tokio::task::JoinError) -> Error {
    Error::failed("reverie hit a fault of its own", "call it again")
}
