//! The review in a terminal. It runs in the client, and each key is one request to the daemon.

use std::collections::HashMap;
use std::io::{IsTerminal, Write};
use std::path::Path;

use ratatui::DefaultTerminal;
use ratatui::crossterm::event::{self, Event, KeyCode, KeyEventKind, KeyModifiers};
use reverie_core::memory::{ConclusionId, Decision};
use reverie_core::{Error, ErrorKind, Result};

use super::draw::Screen;
use super::{Args, Review};
use crate::cli::Request;
use crate::client::Client;
use crate::files::{self, cannot};
use crate::memory::card::Card;
use crate::protocol::Output;

const MAX_EDITED_BYTES: u64 = 1 << 20;
const SCROLL_PAGE: u16 = 10;

impl Args {
    pub fn is_interactive(&self, client: &Client) -> bool {
        let only_asks = !self.list && self.decide.is_empty() && self.edit.is_empty() && !client.caller.json;
        only_asks && client.caller.has_terminal && std::io::stdout().is_terminal()
    }
}

/// What a key did, for `u` to take back.
struct Step {
    position: usize,
    /// `None` for an edit.
    decision: Option<Decision>,
    /// False if it left nothing in the log to undo.
    changed: bool,
}

struct Sitting {
    client: Client,
    queue: Vec<ConclusionId>,
    steps: Vec<Step>,
    /// The version that the last key left each card at, by position.
    left_at: HashMap<usize, usize>,
    screen: Screen,
    /// An edit that was refused, which the next edit of that card starts from.
    draft: Option<(ConclusionId, String)>,
}

fn ask(client: &Client, args: Args) -> Result<Review> {
    client.ask(Request::Review(args))
}

fn lost_terminal(error: std::io::Error) -> Error {
    Error::failed(format!("cannot use the terminal: {error}"), "reverie review --list")
}

pub fn run(client: &Client, args: Args) -> Result<Output> {
    let listed = ask(client, Args { is_bare: true, ..args })?;
    let queue: Vec<_> =
        listed.conclusions.into_iter().flatten().map(|card| card.id).chain(listed.removed_unconfirmed).collect();
    if queue.is_empty() {
        return Ok(Output { body: "no conclusion waits for review".to_owned(), exit_code: 0 });
    }
    let screen = Screen { total: queue.len(), ..Screen::default() };
    let mut sitting =
        Sitting { client: client.clone(), queue, steps: Vec::new(), left_at: HashMap::new(), screen, draft: None };
    let outcome = ratatui::try_init().map_err(lost_terminal).and_then(|mut terminal| sitting.go_on(&mut terminal));
    ratatui::restore();
    outcome.map(|()| Output { body: sitting.summary(), exit_code: 0 })
}

impl Sitting {
    fn go_on(&mut self, terminal: &mut DefaultTerminal) -> Result<()> {
        self.show(0)?;
        loop {
            terminal.draw(|frame| self.screen.draw(frame)).map_err(lost_terminal)?;
            let Event::Key(key) = event::read().map_err(lost_terminal)? else { continue };
            let (position, scroll) = (self.screen.position, &mut self.screen.scroll);
            let mut scroll_by = |lines: i16| *scroll = scroll.saturating_add_signed(lines);
            let done = match key.code {
                _ if key.kind != KeyEventKind::Press => continue,
                KeyCode::Char('c' | 'd') if key.modifiers.contains(KeyModifiers::CONTROL) => return Ok(()),
                KeyCode::Char(_) if key.modifiers.intersects(KeyModifiers::CONTROL | KeyModifiers::ALT) => continue,
                KeyCode::Char('q') | KeyCode::Esc => return Ok(()),
                KeyCode::Enter if self.screen.card.is_none() => return Ok(()),
                KeyCode::Char('a') => self.decide(Decision::Accept),
                KeyCode::Char('g') => self.decide(Decision::Global),
                KeyCode::Char('l') => self.decide(Decision::Local),
                KeyCode::Char('r') => self.decide(Decision::Reject),
                KeyCode::Char('t') => self.decide(Decision::Retire),
                KeyCode::Char('s') => self.decide(Decision::Skip),
                KeyCode::Char('e') => self.edit(terminal),
                KeyCode::Char('u') => self.undo(),
                KeyCode::Right => self.show((position + 1).min(self.queue.len())),
                KeyCode::Left => self.show(position.saturating_sub(1)),
                code => {
                    scroll_by(match code {
                        KeyCode::Down | KeyCode::Char('j') => 1,
                        KeyCode::Up | KeyCode::Char('k') => -1,
                        KeyCode::PageDown => SCROLL_PAGE as i16,
                        KeyCode::PageUp => -(SCROLL_PAGE as i16),
                        _ => 0,
                    });
                    continue;
                }
            };
            match done {
                Err(refusal) if refusal.kind == ErrorKind::Refused => {
                    self.screen.message = refusal.message;
                    self.show(self.screen.position)?;
                }
                done => done?,
            }
        }
    }

    /// The card is read afresh, as a decision on another may have changed it. One that has been forgotten is passed over.
    fn show(&mut self, position: usize) -> Result<()> {
        (self.screen.card, self.screen.scroll, self.screen.position) = (None, 0, position);
        while let Some(id) = self.queue.get(self.screen.position).filter(|_| self.screen.card.is_none()) {
            match ask(&self.client, Args { id: Some(id.clone()), ..Args::default() }) {
                Err(gone) if gone.kind == ErrorKind::Refused => self.screen.position += 1,
                review => {
                    self.screen.card = Some(review?.conclusions.and_then(|mut cards| cards.pop()).unwrap_or_default())
                }
            }
        }
        Ok(())
    }

    fn change(&mut self, position: usize, args: Args) -> Result<Review> {
        let shown = args.shown.unwrap_or_default();
        let review = ask(&self.client, args)?;
        self.left_at.insert(position, shown + review.decided.iter().filter(|decided| decided.changed).count());
        Ok(review)
    }

    fn record(&mut self, args: Args, decision: Option<Decision>) -> Result<()> {
        let review = self.change(self.screen.position, args)?;
        let changed = decision != Some(Decision::Skip) && review.decided.iter().any(|decided| decided.changed);
        self.steps.push(Step { position: self.screen.position, decision, changed });
        self.screen.message = review.to_string();
        self.show(self.screen.position + usize::from(decision.is_some()))
    }

    fn decide(&mut self, decision: Decision) -> Result<()> {
        let Some(card) = &self.screen.card else { return Ok(()) };
        self.record(Args::of_card(card.id.clone(), card.version, Some(decision), None), Some(decision))
    }

    fn edit(&mut self, terminal: &mut DefaultTerminal) -> Result<()> {
        let Some(Card { id, text, version, .. }) = &self.screen.card else { return Ok(()) };
        let (id, draft) = (id.clone(), self.draft.as_ref().filter(|(of, _)| of == id));
        ratatui::restore();
        let edited = in_editor(&self.client, draft.map_or(text, |(_, words)| words).trim_end());
        *terminal = ratatui::try_init().map_err(lost_terminal)?;
        let edited = edited?;
        let saved = self.record(Args::of_card(id.clone(), *version, None, Some(edited.clone())), None);
        self.draft = (saved.is_err() && !edited.trim().is_empty()).then_some((id, edited));
        let kept = if self.draft.is_some() { " (e has your words)" } else { "" };
        saved.map_err(|error| Error { message: error.message + kept, ..error })
    }

    fn undo(&mut self) -> Result<()> {
        let Step { position, changed, .. } =
            self.steps.pop().ok_or_else(|| Error::refused("there is nothing to undo", ""))?;
        let id = self.queue[position].clone();
        self.screen.message = format!("{id}: undone");
        if changed {
            // What someone else has done to it since is not this key's to take back.
            self.screen.position = position;
            self.change(position, Args::of_card(id, self.left_at[&position], Some(Decision::Undo), None))?;
        }
        self.show(position)
    }

    fn summary(&self) -> String {
        let mut last = vec![None; self.queue.len()];
        self.steps.iter().for_each(|step| last[step.position] = step.decision.or(last[step.position]));
        let count =
            |decisions: &[Decision]| last.iter().flatten().filter(|decision| decisions.contains(decision)).count();
        let accepted = count(&[Decision::Accept, Decision::Global, Decision::Local]);
        let removed = count(&[Decision::Reject, Decision::Retire]);
        format!(
            "{accepted} accepted, {removed} rejected or retired, {} left for later",
            self.queue.len() - accepted - removed
        )
    }
}

fn in_editor(Client { home, caller }: &Client, text: &str) -> Result<String> {
    let editor = caller.var("VISUAL").or(caller.var("EDITOR")).unwrap_or("vi");
    let mut file = tempfile::Builder::new()
        .suffix(".md")
        .tempfile_in(home.scratch())
        .map_err(cannot("write in", &home.scratch()))?;
    writeln!(file, "{text}").map_err(cannot("write", file.path()))?;
    // The variable may hold arguments, as in `code --wait`.
    let status =
        std::process::Command::new("sh").args(["-c", &format!("{editor} \"$1\""), "sh"]).arg(file.path()).status();
    match status.map_err(cannot("run", Path::new("sh")))?.success() {
        true => files::read_text(file.path(), MAX_EDITED_BYTES),
        false => {
            Err(Error::refused(format!("{editor} failed, so nothing was changed; set EDITOR to choose another"), ""))
        }
    }
}
