//! A page as a model is shown it: what bears on the goal, from wherever on the page, with no secret.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use reverie_core::Result;
use reverie_core::page::{Control, Query};
use reverie_core::text::{Texts, clip, fold};
use serde_json::{Value, json};

use crate::Page;

#[derive(Default)]
pub struct View {
    pub controls: Vec<Control>,
    /// One for each control.
    pub labels: Vec<String>,
    pub page: Value,
    /// A picture of it would have a secret in it.
    pub shows_secret: bool,
}

pub fn words_of(text: &str) -> BTreeSet<String> {
    let is_telling = |word: &&str| {
        !word.is_empty()
            && !"a an and as for in into it of on that the then to with".split(' ').any(|each| each == *word)
    };
    fold(text).split(|c: char| !c.is_alphanumeric()).filter(is_telling).map(str::to_owned).collect()
}

/// The best of `items` that fit, in their own order.
pub fn shortlist<T, K: Ord>(items: Vec<T>, room: usize, size: impl Fn(&T) -> usize, merit: impl Fn(&T) -> K) -> Vec<T> {
    let (mut ranked, mut used): (Vec<_>, _) = (items.into_iter().enumerate().collect(), 0);
    ranked.sort_by_cached_key(|(_, item)| Reverse(merit(item)));
    ranked.retain(|(_, item)| {
        used += size(item);
        used <= room
    });
    ranked.sort_by_key(|(at, _)| *at);
    ranked.into_iter().map(|(_, item)| item).collect()
}

impl View {
    pub async fn of(page: &mut impl Page, goal: &str, controls: usize, text_chars: usize) -> Result<Self> {
        let reading = page.read(&Query { text: true, ..Query::controls() }).await?;
        let wanted = words_of(&page.variables().expand(&goal.to_owned()));
        let shared = |text: &str| words_of(text).intersection(&wanted).count();
        let values: Vec<_> = reading.controls.iter().filter_map(|control| control.value.as_deref()).collect();
        // Masking comes before any cut, which could leave half a secret unrecognised.
        let seen = json!({ "url": reading.url, "title": reading.title, "text": reading.text, "values": values });
        let mut shown = seen.clone();
        page.redact(&mut shown);
        let shows_secret = shown["text"] != seen["text"] || shown["values"] != seen["values"];

        let lines = shown["text"].as_str().unwrap_or_default().lines().map(|line| clip(line, 300)).collect();
        let text = shortlist(lines, text_chars, |line| line.len() + 1, |line| shared(line)).join("\n");
        let is_usable =
            |control: &Control| !(control.is_passive() || control.disabled || control.hidden || control.behind_modal);
        let usable: Vec<_> = reading.controls.into_iter().filter(is_usable).collect();
        let merit = |control: &Control| {
            (2 * shared(&control.name) + shared(&control.row.join(" ")), control.editable, Reverse(control.rank))
        };
        let (count, controls) = (usable.len(), shortlist(usable, controls, |_| 1, merit));
        let label = |control: &Control| {
            let mut masked = Control { options: Vec::new(), ..control.clone() };
            let mut texts = (masked.name, masked.value, masked.row);
            page.redact(&mut texts.0);
            page.redact(&mut texts.1);
            page.redact(&mut texts.2);
            masked.groups.iter_mut().for_each(|group| page.redact(&mut group.name));
            (masked.name, masked.value, masked.row) = texts;
            masked.to_item(None).to_string()
        };
        let mut page_facts = json!({ "url": shown["url"], "title": shown["title"] });
        page_facts.each_text(&mut |text| *text = clip(text, 200));
        (page_facts["text"], page_facts["controls_left_out"]) = (text.into(), (count - controls.len()).into());
        Ok(Self { labels: controls.iter().map(label).collect(), controls, page: page_facts, shows_secret })
    }

    /// Those that pass, by the key that a model is to answer with.
    pub fn options(&self, test: impl Fn(&Control) -> bool) -> serde_json::Map<String, Value> {
        let all = self.controls.iter().zip(&self.labels).zip(1..);
        all.filter(|((control, _), _)| test(control))
            .map(|((_, label), n)| (format!("c{n}"), label.clone().into()))
            .collect()
    }

    /// For a chat model, which must know the options of a list at once.
    pub fn elements(&self) -> Vec<Value> {
        let element = |((control, label), n): ((&Control, &String), usize)| match &control.options[..] {
            [] => json!(format!("c{n} {label}")),
            options => json!([format!("c{n} {label}"), options[..options.len().min(60)]]),
        };
        self.controls.iter().zip(&self.labels).zip(1..).map(element).collect()
    }

    pub fn control(&self, key: &str) -> Option<&Control> {
        self.controls.get(key.strip_prefix('c')?.parse::<usize>().ok()?.checked_sub(1)?)
    }
}
