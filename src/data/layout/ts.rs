//! The `.ts` format: `@` header lines, then a line per curve with `:` between the channels.

use std::ops::ControlFlow;
use std::path::Path;
use std::sync::Arc;

use curvestack_core::internal::{excerpt, list};

use super::identity::legible;
use super::{Request, default_channel_names};
use crate::data::Keeper;
use crate::data::number::{Decimal, Numbers};
use crate::data::table::each_line;
use crate::data::{Curve, Place, RawTrial, RawTrials, limits};
use crate::{Error, Result};

/// The name of a `.ts` file's only column.
pub const TS_LABEL: &str = "class";

/// What the header promises about the rows.
#[derive(Default)]
struct Header {
    timestamps: bool,
    complete: bool,
    channels: Option<usize>,
    unequal: bool,
    length: Option<usize>,
    /// The classes, if rows end in a label. Empty if the header does not list them.
    classes: Option<Vec<String>>,
    ended: bool,
}

pub fn read(path: &Path, request: &Request, keeper: &mut Keeper) -> Result<RawTrials> {
    if let Some(column) = request.id.iter().chain(request.cells()).find(|c| c.name != TS_LABEL) {
        return Err(Error::unknown("column in a .ts file called", &column.name, &[TS_LABEL])
            .key(column.key));
    }
    let mut numbers = request.numbers(Decimal::Point);
    let mut header = Header::default();
    let mut all = request.no_trials();
    let file = Arc::<Path>::from(path);
    each_line(path, request.encoding, |text, line| {
        if text.is_empty() || text.starts_with(['#', '%']) {
        } else if header.ended {
            let (mut curve, label) = header.row(text, &mut numbers)?;
            let place = Place { file: file.clone(), line };
            let cells = vec![label.to_owned(); all.columns.len()];
            let trial = RawTrial::new(String::new(), place, cells, Curve::default());
            let trial = keeper.add(&mut all.trials, trial)?;
            keeper.append(trial, &mut curve)?;
        } else {
            header.read(text)?;
        }
        Ok(ControlFlow::Continue(()))
    })?;
    if !all.columns.is_empty() && header.classes.is_none() {
        let message = "expected labels, found no `@classLabel true`";
        return Err(Error::input(message)
            .at(path.display())
            .help("`features` and `distances` need none"));
    }
    let found = header.channels.unwrap_or(0);
    match all.channels.len() {
        0 => all.channels = default_channel_names(found),
        named if named == found => {}
        named => return Err(mismatch(named, "channels", found).at(path.display()).key("channels")),
    }
    Ok(all)
}

impl Header {
    fn read(&mut self, line: &str) -> Result<()> {
        let mut words = line.split_whitespace();
        let tag = words.next().unwrap_or("");
        let value = words.next().unwrap_or("");
        let found = || format!("`{}`", excerpt(value));
        let flag =
            || value.to_lowercase().parse().map_err(|_| mismatch("true or", "false", found()));
        let count = || value.parse::<usize>().map_err(|_| mismatch("a whole", "number", found()));
        match tag.to_lowercase().as_str() {
            "@timestamps" => self.timestamps = flag()?,
            "@missing" => self.complete = !flag()?,
            "@univariate" if flag()? => self.channels = Some(1),
            "@dimension" | "@dimensions" => self.channels = Some(count()?),
            "@equallength" => self.unequal = !flag()?,
            "@serieslength" => self.length = Some(count()?),
            "@classlabel" if flag()? => self.classes = Some(words.map(str::to_owned).collect()),
            "@targetlabel" if flag()? => self.classes = Some(Vec::new()),
            "@data" => self.ended = true,
            _ if tag.starts_with('@') => {}
            _ => {
                return Err(mismatch(
                    "a header line",
                    "or `@data`",
                    format!("`{}`", excerpt(line)),
                ));
            }
        }
        Ok(())
    }

    fn row<'a>(&mut self, line: &'a str, numbers: &mut Numbers) -> Result<(Curve, &'a str)> {
        let (samples, label) = match &self.classes {
            Some(_) => {
                line.rsplit_once(':').ok_or_else(|| mismatch("a label", "after `:`", "none"))?
            }
            None => (line, ""),
        };
        let label = label.trim();
        legible(label)?;
        if let Some(classes) = self.classes.as_ref().filter(|classes| !classes.is_empty())
            && !classes.iter().any(|class| class == label)
        {
            return Err(mismatch("one of the labels", &list(classes), list([label])));
        }
        // A timestamp may hold colons of its own.
        let parts = samples.split(if self.timestamps { "):" } else { ":" });
        let found = parts.clone().count();
        limits::CHANNELS.check(found)?;
        let expected = *self.channels.get_or_insert(found);
        if found != expected {
            return Err(mismatch(expected, "channels", found));
        }
        let mut curve = Curve::default();
        for part in parts {
            let (times, values) = self.channel(part, numbers)?;
            let first = curve.channels.first().map(Vec::len);
            let expected = first.or(self.length.filter(|_| !self.unequal));
            if let Some(expected) = expected.filter(|&expected| expected != values.len()) {
                return Err(mismatch(expected, "values in each channel", values.len()));
            }
            if first.is_some() && times != curve.times {
                return Err(mismatch("the same times", "in each channel", "different ones"));
            }
            curve.times = times;
            curve.channels.push(values);
        }
        Ok((curve, label))
    }

    /// The times and values of `1,2,3` or of `(0,1),(10,2)`.
    fn channel(&self, text: &str, numbers: &mut Numbers) -> Result<(Vec<f64>, Vec<f64>)> {
        let mut times = Vec::new();
        let mut values = Vec::new();
        let mut entries = text.split(',').map(|entry| entry.trim_matches(['(', ')', ' ', '\t']));
        if !self.timestamps && text.contains('(') {
            return Err(mismatch("plain values,", "as `@timeStamps` is not true", "`(`"));
        }
        while let Some(mut entry) = entries.next() {
            if self.timestamps {
                times.push(numbers.time(entry)?);
                entry =
                    entries.next().ok_or_else(|| mismatch("a value", "after each time", "none"))?;
            } else {
                times.push(values.len() as f64);
            }
            let value = if entry == "?" { f64::NAN } else { numbers.parse(entry)? };
            if value.is_nan() && self.complete {
                return Err(mismatch("a number,", "as `@missing` is false", list([entry])));
            }
            values.push(value);
            limits::SAMPLES.check(values.len())?;
        }
        Ok((times, values))
    }
}

fn mismatch(count: impl std::fmt::Display, what: &str, found: impl std::fmt::Display) -> Error {
    Error::input(format!("expected {count} {what}, found {found}"))
}
