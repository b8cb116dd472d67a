use reverie_core::page::{Naming, Query, Target};
use reverie_core::text::fold;
use reverie_core::variables::{self, Variables};

use super::prelude::*;
use crate::files;
use crate::protocol::Caller;

/// Type a secret into the page's password field
///
/// The value comes from --env, or else from a hidden prompt or standard input. The log keeps only its name, and
/// it is masked wherever the page repeats it.
///
/// Example: reverie secret --env ADMIN_PASSWORD
#[derive(clap::Args, Serialize, Deserialize)]
pub struct Args {
    /// Part of the field's label or name, when there are several or it is not a password field
    #[arg(long)]
    field: Option<String>,
    /// The variable that holds the value
    #[arg(long, value_name = "NAME")]
    env: Option<String>,
    #[arg(skip)]
    typed: Option<String>,
    #[command(flatten)]
    page: PageFlags,
}

impl Command for Args {
    type Reply = ActionReport;

    fn prepare(&mut self, caller: &Caller) -> Result<()> {
        self.typed = self.env.is_none().then(|| files::read_secret(caller, "Secret: ")).transpose()?;
        Ok(())
    }

    async fn run(self, cx: &Context) -> Result<ActionReport> {
        let mut gate = self.page.gate(cx)?;
        let value = match &self.env {
            Some(name) => cx.settings()?.variable(name).map(str::to_owned),
            None => self.typed.filter(|value| !value.is_empty()),
        };
        // The name is not repeated: a value given in its place by mistake would be printed.
        let value =
            value.ok_or_else(|| Error::refused("the secret is empty", "set the variable, and give --env its name"))?;
        let mask = gate.session.learn_secret(&variables::reference(self.env.as_deref().unwrap_or_default()), &value);
        gate.variables = Variables(variables::names_in(&mask).map(|name| (name.to_owned(), value.clone())).collect());

        let page = gate.page().await?;
        let field = match self.field {
            None => page.find(&Target::new(Naming::Selector("input[type=password]".to_owned()), Purpose::Type)).await?,
            Some(field) => {
                let mut passwords =
                    page.read(&Query { named: Some(field.clone()), ..Query::controls() }).await?.controls;
                let mentions = |text: &str| fold(text).contains(&fold(&field));
                passwords
                    .retain(|control| control.is_password() && control.names().chain(control.hints()).any(mentions));
                match <[_; 1]>::try_from(passwords) {
                    Ok([only]) => only,
                    Err(_) => TargetFlags::from_word(&field, None).require(&gate, Purpose::Value).await?,
                }
            }
        };
        gate.act(Action::Fill { text: mask }, vec![field]).await
    }
}
