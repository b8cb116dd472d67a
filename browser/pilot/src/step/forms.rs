//! Values that come with a word for what they are: "the number '5'", "username 'ada' and password 'x'".

use reverie_core::page::{Naming, Purpose, Target};

use super::Instruction;
use super::pattern::{fit, value};
use super::phrases::without_article;
use super::tokens::{Token, spell};

/// Verbs that are also the name of the button that ends their form.
pub const ENTERING: &str = "log_in|login|log_on|sign_in|sign_up|register";

/// A value, alone or after a word that says nothing of where it goes.
pub fn plain_value(tokens: &[Token]) -> Option<&[Token]> {
    let last = fit("the? text|word|number|value|string? $", tokens, |_| Some(tokens.len() - 1))?;
    Some(&tokens[last..])
}

/// A value whose field is named as well. Other words before it, such as "the reverse of", could change it.
pub fn described(tokens: &[Token]) -> Option<&[Token]> {
    let is_quoted = matches!(tokens.last()?, Token::Quoted(_));
    let pattern = "the? name|username|password|email|address|date|time|code|amount|message|phrase $";
    let last = fit(pattern, tokens, |_| is_quoted.then_some(tokens.len() - 1));
    last.map(|last| &tokens[last..]).or_else(|| plain_value(tokens))
}

fn pairs(tokens: &[Token]) -> Option<Vec<(String, String)>> {
    let pair = |tokens: &[Token]| {
        let (last, name) = without_article(tokens).split_last()?;
        let is_plain = |token: &Token| matches!(token, Token::Word(_)) && !token.is_any("in|into|to|of|for|from");
        (!name.is_empty() && name.iter().all(is_plain)).then_some((spell(name), last.value()?.to_owned()))
    };
    let values: Vec<_> =
        tokens.split(Token::is_connector).filter(|part| !part.is_empty()).map(pair).collect::<Option<_>>()?;
    (!values.is_empty()).then_some(values)
}

pub fn named_values(tokens: &[Token]) -> Option<Instruction> {
    let placed = fit("* in|into the|their? text|input? fields|boxes|form", tokens, |found| pairs(found[0]));
    Some(Instruction::Form { values: placed.or_else(|| pairs(tokens))?, button: None })
}

/// "Log in as 'ada' with password 'x'" fills the fields, and presses the button that the verb names.
pub fn entry(tokens: &[Token]) -> Option<Instruction> {
    fit("* as|with|using *", tokens, |found| {
        fit(ENTERING, found[0], |_| Some(()))?;
        let rest = &tokens[found[0].len()..];
        let as_someone = fit("as $ with|and|using *", rest, |found| {
            Some([vec![("username".to_owned(), value(found[0])?)], pairs(found[1])?].concat())
        });
        let values = as_someone.or_else(|| fit("with|using *", rest, |found| pairs(found[0])))?;
        Some(Instruction::Form { values, button: Some(Target::new(Naming::Phrase(spell(found[0])), Purpose::Click)) })
    })
}
