//! How a card looks in a terminal.

use ratatui::Frame;
use ratatui::layout::{Constraint, Layout};
use ratatui::style::{Style, Stylize};
use ratatui::text::{Line, Span};
use ratatui::widgets::{Block, Padding, Paragraph, Wrap};
use reverie_core::memory::differences;
use reverie_core::text::one_line;

use crate::client::print::escaped;
use crate::memory::card::{Card, numbered};

const KEYS: [(&str, &str); 9] = [
    ("a", "accept"),
    ("r", "reject"),
    ("s", "skip"),
    ("e", "edit"),
    ("u", "undo"),
    ("g", "global"),
    ("l", "local"),
    ("t", "retire"),
    ("q", "quit"),
];
// Each mark shows without colour too.
const OLD: Style = Style::new().red().underlined();
const NEW: Style = Style::new().green().bold().underlined();

#[derive(Default)]
pub struct Screen {
    /// `None` after the last.
    pub card: Option<Card>,
    pub position: usize,
    pub total: usize,
    pub scroll: u16,
    /// What the last key did.
    pub message: String,
}

fn plain(text: &str) -> Span<'static> {
    Span::raw(escaped(text))
}

/// The two texts, each with the words marked that the other lacks.
fn compared(old: &str, new: &str) -> [Line<'static>; 2] {
    let mut styles = [OLD, NEW].into_iter();
    differences(old, new).map(|spans| {
        let style = styles.next().unwrap_or_default();
        let words =
            spans.into_iter().map(|span| plain(&span.words).style(if span.differs { style } else { Style::new() }));
        words.flat_map(|words| [words, Span::raw(" ")]).collect()
    })
}

fn boxed(title: &str, line: Line<'static>) -> Paragraph<'static> {
    let block = Block::bordered().title(plain(&format!(" {title} "))).padding(Padding::horizontal(1));
    Paragraph::new(line).wrap(Wrap { trim: true }).block(block)
}

impl Screen {
    pub fn draw(&mut self, frame: &mut Frame) {
        let legend = KEYS.iter().flat_map(|(key, meaning)| [key.bold(), format!("\u{a0}{meaning}  ").dim()]);
        let [message, legend] = [plain(&one_line(&self.message)).italic().into(), Line::from_iter(legend)]
            .map(|line| Paragraph::new(line).wrap(Wrap { trim: true }));
        let height = |text: &Paragraph| Constraint::Length(text.line_count(frame.area().width).max(1) as u16);
        let [top, body, said, keys] =
            Layout::vertical([Constraint::Length(1), Constraint::Fill(1), height(&message), height(&legend)])
                .areas(frame.area());
        frame.render_widget(message, said);
        frame.render_widget(legend, keys);
        let Some(card) = &self.card else {
            return frame.render_widget("That was the last. Press q to leave, or u to undo.".bold(), top);
        };
        let heading = format!("  {}", card.origin());
        frame.render_widget(
            Line::from(vec![format!("{} of {}", self.position + 1, self.total).bold(), plain(&heading)]),
            top,
        );

        let own = format!("{} {}", card.id, card.standing());
        let panes = match (&card.revises, card.similar.first()) {
            (Some(old), _) => {
                let [before, after] = compared(&old.text, &card.text);
                vec![(format!("{} {}", old.id, old.state), before), (own, after)]
            }
            (None, Some(nearest)) => vec![(own, compared(&nearest.text, &card.text)[1].clone())],
            (None, None) => vec![(own, plain(&one_line(&card.text)).into())],
        };
        let width = body.width / panes.len() as u16;
        let panes: Vec<_> = panes.into_iter().map(|(title, line)| boxed(&title, line)).collect();
        // The claim comes first: nobody should accept words that did not fit on the screen.
        let needed = panes.iter().map(|pane| pane.line_count(width.saturating_sub(4))).max().unwrap_or(0) as u16;
        let [claim, rest] = Layout::vertical([Constraint::Length(needed), Constraint::Fill(1)]).areas(body);
        let evidence = Paragraph::new(evidence(card)).wrap(Wrap { trim: false });
        let (claim_overflow, rest_overflow) =
            (needed.saturating_sub(claim.height), (evidence.line_count(rest.width) as u16).saturating_sub(rest.height));
        self.scroll = self.scroll.min(claim_overflow.max(rest_overflow));
        let areas = Layout::horizontal(panes.iter().map(|_| Constraint::Length(width))).split(claim);
        for (pane, area) in panes.into_iter().zip(areas.iter()) {
            frame.render_widget(pane.scroll((self.scroll.min(claim_overflow), 0)), *area);
        }
        frame.render_widget(evidence.scroll((self.scroll, 0)), rest);
        if self.scroll < claim_overflow.max(rest_overflow) {
            frame.render_widget(Line::from(" ↓ more ".reversed()).right_aligned(), said);
        }
    }
}

fn evidence(card: &Card) -> Vec<Line<'static>> {
    let mut lines: Vec<Line> = card.warnings().map(|warning| plain(&warning).yellow().bold().into()).collect();
    for other in &card.similar {
        let [theirs, _] = compared(&other.text, &card.text);
        lines.extend([Line::default(), format!("Similar: {} {}", other.id, other.state).bold().into(), theirs]);
    }
    for excerpt in &card.code {
        lines.extend([Line::default(), plain(&one_line(&excerpt.title)).bold().into()]);
        lines.extend(numbered(excerpt).map(|(margin, code)| Line::from(vec![margin.dim(), plain(&code)])));
    }
    if card.code.is_empty() {
        let why = if card.files.is_empty() {
            "It cites no code."
        } else {
            "The code that it cites was not found on this machine."
        };
        lines.extend([Line::default(), why.dim().into()]);
    }
    lines
}
