//! Finding a value for each variable that a run needs.

use std::collections::BTreeMap;

use reverie_core::variables::{self, UNIQUE, Variables};
use reverie_core::{Error, Result};
use reverie_pilot::step::{Clause, Instruction};

use crate::daemon::Context;

/// The values of `--var`.
pub struct Given(BTreeMap<String, String>);

impl Given {
    pub fn parse(assignments: &[String]) -> Result<Self> {
        let assignment = |text: &String| match text.split_once('=') {
            Some((name, value)) if variables::is_name(name) => Ok((name.to_owned(), value.to_owned())),
            _ => Err(Error::refused("a --var is not NAME=VALUE", "write it as --var USER=ada")),
        };
        assignments.iter().map(assignment).collect::<Result<_>>().map(Self)
    }

    /// From `--var`, or fresh, or from the environment and `.env` files.
    pub fn value(&self, cx: &Context, name: &str) -> Result<Option<String>> {
        let fresh = || (name == UNIQUE).then(|| std::iter::repeat_with(fastrand::lowercase).take(10).collect());
        Ok(self.0.get(name).cloned().or_else(fresh).or(cx.settings()?.variable(name).map(str::to_owned)))
    }

    pub fn require(&self, cx: &Context, name: &str, into: &mut Variables) -> Result<()> {
        if !into.0.contains_key(name) {
            let hint = format!("set {name} in the environment, or add --var {name}=VALUE");
            let value = self
                .value(cx, name)?
                .ok_or_else(|| Error::refused(format!("{} has no value", variables::reference(name)), hint))?;
            into.0.insert(name.to_owned(), value);
        }
        Ok(())
    }
}

/// The variables that a step's clauses give a value.
pub fn saved_in(clauses: &[Clause]) -> impl Iterator<Item = String> {
    clauses.iter().filter_map(|clause| match &clause.instruction {
        Instruction::Save { name, .. } => Some(name.clone()),
        _ => None,
    })
}
