//! Dates and times as people write them, in native fields and in calendars that pop up.

use reverie_core::page::{Action, Control, Query, Reading};
use reverie_core::text::{fold, quoted};

use super::{Engine, unsure};
use crate::{Halt, Page};

const MONTHS: &str = "january february march april may june july august september october november december";
const MAX_MONTHS_AWAY: u32 = 36;

#[derive(Clone, Copy, Debug, PartialEq)]
struct Date {
    year: u32,
    month: u32,
    day: u32,
}

impl Date {
    fn iso(self) -> String {
        format!("{:04}-{:02}-{:02}", self.year, self.month, self.day)
    }
}

fn month_named(word: &str) -> Option<u32> {
    (1..).zip(MONTHS.split(' ')).find(|(_, month)| word.len() >= 3 && month.starts_with(word)).map(|(number, _)| number)
}

/// Each date that the text could be. `03/04/2031` is two.
fn readings(text: &str) -> Vec<Date> {
    let text = fold(text);
    let parts: Vec<_> = text.split([' ', '/', '-', '.', ',']).filter(|part| !part.is_empty()).collect();
    let orders = match parts[..] {
        [year, month, day] if year.len() == 4 && year.parse::<u32>().is_ok() => vec![(year, month, day)],
        [a, b, year] if year.len() == 4 => vec![(year, a, b), (year, b, a)],
        _ => Vec::new(),
    };
    let date = |(year, month, day): (&str, &str, &str)| {
        let day = ["st", "nd", "rd", "th"].iter().find_map(|end| day.strip_suffix(end)).unwrap_or(day).parse().ok()?;
        let month = month.parse().ok().or_else(|| month_named(month))?;
        ((1..=12).contains(&month) && (1..=31).contains(&day)).then_some(Date { year: year.parse().ok()?, month, day })
    };
    let mut dates: Vec<_> = orders.into_iter().filter_map(date).collect();
    dates.dedup();
    dates
}

pub fn is_date(text: &str) -> bool {
    !readings(text).is_empty()
}

/// "2:30 PM" as "14:30".
fn clock_time(text: &str) -> Option<String> {
    let text = fold(text);
    let (time, half) = [("am", Some(0)), ("pm", Some(12)), ("", None)]
        .into_iter()
        .find_map(|(mark, half)| Some((text.strip_suffix(mark)?.trim_end(), half)))?;
    let (hour, rest) = time.split_once(':').or(half.map(|_| (time, "00")))?;
    let hour: u32 = hour.parse().ok().filter(|hour| half.is_none() || (1..=12).contains(hour))?;
    Some(format!("{:02}:{rest}", half.map_or(hour, |half| hour % 12 + half)))
}

/// The month that a calendar shows, counted from year 0.
fn month_shown(before: &Reading, now: &Reading) -> Option<u32> {
    let month_in = |line: &str| {
        let line = fold(line);
        let words: Vec<_> = line.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).collect();
        let month = |pair: &[&str]| {
            Some(pair[1].parse::<u32>().ok().filter(|_| pair[1].len() == 4)? * 12 + month_named(pair[0])?)
        };
        words.windows(2).find_map(month)
    };
    let months: Vec<_> =
        now.text.lines().filter(|line| before.text.lines().all(|old| old != *line)).filter_map(month_in).collect();
    months.first().copied().filter(|first| months.iter().all(|month| month == first))
}

impl<P: Page> Engine<'_, P> {
    /// A value from a variable goes in as it is, or a recording would keep today's date in place of the variable.
    pub(super) async fn type_into(&mut self, field: Control, text: &str) -> Result<(), Halt> {
        let dates = readings(text);
        let text = match (field.input_type.as_deref(), &dates[..]) {
            (_, [_, ..]) if field.readonly => return self.pick_date(field, text, &dates).await,
            (Some("date"), [only]) => only.iso(),
            (Some("date"), &[a, b]) => return self.order_date(field, text, [a, b]).await,
            (Some("time"), _) => clock_time(text).unwrap_or_else(|| text.to_owned()),
            _ => text.to_owned(),
        };
        self.act(Action::Fill { text }, vec![field]).await
    }

    async fn value_of(&mut self, field: &Control) -> Result<String, Halt> {
        let controls = self.read(&Query::controls()).await?.controls;
        Ok(controls
            .into_iter()
            .find(|each| each.handle == field.handle)
            .and_then(|each| each.value)
            .unwrap_or_default())
    }

    /// The browser's locale says which is the month, and shows it by the part of the date that comes first in the field.
    async fn order_date(&mut self, field: Control, text: &str, dates: [Date; 2]) -> Result<(), Halt> {
        let [month_first, day_first] = dates;
        self.act(Action::Fill { text: month_first.iso() }, vec![field.clone()]).await?;
        for key in ["ArrowLeft", "ArrowLeft", "ArrowUp"] {
            self.act(Action::Press { key: key.to_owned() }, vec![field.clone()]).await?;
        }
        let meant = match readings(&self.value_of(&field).await?)[..] {
            [moved] if moved.month != month_first.month => Some(month_first),
            [moved] if moved.day != month_first.day => Some(day_first),
            _ => None,
        };
        self.act(Action::Fill { text: meant.map_or_default(Date::iso) }, vec![field.clone()]).await?;
        let doubt = || unsure(format!("{} could be two dates; write it as 2031-12-25", quoted(text)), &[&field]);
        meant.map(drop).ok_or_else(doubt)
    }

    /// Of two readings, the right one is that which the field then writes as the step did.
    async fn pick_date(&mut self, field: Control, text: &str, dates: &[Date]) -> Result<(), Halt> {
        let everything = Query { text: true, ..Query::controls() };
        let before = self.read(&everything).await?;
        for date in dates {
            self.act(Action::CLICK, vec![field.clone()]).await?;
            let wanted = date.year * 12 + date.month;
            let mut distance = MAX_MONTHS_AWAY + 1;
            loop {
                let now = self.read(&everything).await?;
                let stuck = || unsure(format!("cannot find {} in the calendar", quoted(text)), &[&field]);
                let shown =
                    month_shown(&before, &now).filter(|shown| shown.abs_diff(wanted) < distance).ok_or_else(stuck)?;
                distance = shown.abs_diff(wanted);
                let is_it = |name: &str| match fold(name)
                    .trim_start_matches("go to ")
                    .trim_start_matches("the ")
                    .trim_end_matches(" month")
                {
                    name if shown < wanted => ["next", "›", ">"].contains(&name),
                    name if shown > wanted => ["prev", "previous", "‹", "<"].contains(&name),
                    name => name == date.day.to_string(),
                };
                let is_new = |each: &&Control| before.controls.iter().all(|old| old.handle != each.handle);
                let mut found: Vec<_> =
                    now.controls.iter().filter(is_new).filter(|each| each.names().any(is_it)).collect();
                found.sort_by_key(|each| each.order);
                // Days of the months on either side fill out the grid: late ones before, and early ones after.
                let control = match found[..] {
                    [only] => only,
                    [first, last] if distance == 0 => {
                        if date.day < 15 {
                            first
                        } else {
                            last
                        }
                    }
                    _ => return Err(stuck()),
                };
                self.act(Action::CLICK, vec![control.clone()]).await?;
                if distance == 0 {
                    break;
                }
            }
            let kept = readings(&self.value_of(&field).await?);
            if kept == dates || (dates.len() == 1 && kept.contains(date)) {
                return Ok(());
            }
        }
        Err(unsure(format!("the calendar did not put {} in the field", quoted(text)), &[&field]))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_date_has_every_reading_that_it_could_have() {
        let read = |text| readings(text).into_iter().map(Date::iso).collect::<Vec<_>>();
        for text in ["2031-12-25", "12/25/2031", "25.12.2031", "December 25th, 2031", "25 Dec 2031"] {
            assert_eq!(read(text), ["2031-12-25"], "{text}");
        }
        assert_eq!(read("03/04/2031"), ["2031-03-04", "2031-04-03"]);
        assert_eq!(read("June 5 2031"), ["2031-06-05"]);
        assert!(read("13/13/2031").is_empty() && read("${DAY}").is_empty());
    }

    #[test]
    fn noon_and_midnight_are_told_apart() {
        let times =
            ["12:05 AM", "12:05 pm", "2 PM", "9:30", "13:00 PM"].map(|text| clock_time(text).unwrap_or_default());
        assert_eq!(times, ["00:05", "12:05", "14:00", "09:30", ""]);
    }
}
