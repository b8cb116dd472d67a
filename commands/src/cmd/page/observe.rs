use reverie_core::page::{Item, Query};
use reverie_core::text::{clip, quoted};

use super::prelude::*;

const DEFAULT_LIMIT: usize = 80;
const DEFAULT_BYTES: usize = 5000;

/// List the page's controls, one a line, with refs to act on
///
/// An open dialog comes first, then what is in view. --grep searches the whole page.
///
/// Example: reverie observe --grep 'save|cancel'
#[derive(clap::Args, Serialize, Deserialize)]
pub struct Args {
    /// Only controls that mention this, in any case; `a|b` gives alternatives
    #[arg(long, value_name = "TEXT")]
    grep: Option<String>,
    /// The most controls to list [default: 80]
    #[arg(long, value_name = "N")]
    limit: Option<usize>,
    /// The most characters of controls to print [default: 5000, unless --limit is given]
    #[arg(long, value_name = "N")]
    max_chars: Option<usize>,
    /// Also print this many characters of the visible text
    #[arg(long, value_name = "CHARS", default_value_t = 0)]
    text: usize,
    /// First wait for requests and timers to finish
    #[arg(long)]
    settle: bool,
    #[command(flatten)]
    page: PageFlags,
}

#[derive(Serialize)]
pub struct Observed {
    url: String,
    title: String,
    items: Vec<Item>,
    omitted: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    text: Option<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    unread_frames: Vec<String>,
}

impl Command for Args {
    type Reply = Observed;

    async fn run(self, cx: &Context) -> Result<Observed> {
        let gate = self.page.gate(cx)?;
        if self.settle {
            gate.page().await?.wait_until_settled().await?;
        }
        let words = self.grep.as_deref().unwrap_or_default().split('|').map(|word| word.trim().to_lowercase());
        let grep = words.filter(|word| !word.is_empty()).collect();
        let query = Query {
            text: self.text > 0,
            limit: self.limit.unwrap_or(DEFAULT_LIMIT).min(Query::ALL),
            grep,
            ..Query::default()
        };
        let max_bytes = self.max_chars.unwrap_or(if self.limit.is_some() { usize::MAX } else { DEFAULT_BYTES });
        let seen = gate.page().await?.observe(query, max_bytes).await?;
        let text = (self.text > 0).then(|| clip(&seen.text, self.text));
        Ok(Observed {
            url: seen.url,
            title: seen.title,
            items: seen.items,
            omitted: seen.omitted,
            text,
            unread_frames: seen.unread,
        })
    }
}

texts!(Observed { url, title, items, text, unread_frames; omitted });

impl Reply for Observed {}

impl fmt::Display for Observed {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "page {} {}", clip(&self.url, 200), quoted(&clip(&self.title, 80)))?;
        self.items.iter().try_for_each(|item| write!(f, "\n{item}"))?;
        if self.omitted > 0 {
            write!(f, "\n+{} more; use --grep WORD, --limit N or `scroll`", self.omitted)?;
        } else if self.items.is_empty() {
            f.write_str("\nno controls; `text` prints what the page says")?;
        }
        self.unread_frames.iter().try_for_each(|frame| write!(f, "\nthe frame {} could not be read", quoted(frame)))?;
        self.text.iter().flat_map(|text| text.lines()).try_for_each(|line| write!(f, "\n| {line}"))
    }
}
