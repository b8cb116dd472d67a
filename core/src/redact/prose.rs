//! Secrets in sentences that are kept for good. These looser rules would mangle a page, so only memory uses them.

use std::sync::LazyLock;

use regex::{Captures, Regex};

use super::credentials::{self, MASK};

static NAMED: LazyLock<Regex> = LazyLock::new(|| {
    let name = r"passw(?:or)?d|passphrase|[_-]pass|[_;-]pwd|secret|token|session_?id|(?:api|access|secret|private|account|signing|encryption)[ _-]?key|(?-i:_KEY)";
    let value = r#""[^"\n]{3,}"|'[^'\n]{3,}'|`[^`\s]{3,}`|[^\s"'`,;]*[^\s"'`,;.)]"#;
    let pattern = format!(r#"(?i-u:{name})(?:["'`]|\*\*)?(?<link>=| *[:=](?:\*\*)? *| is )(?<value>{value})"#);
    Regex::new(&pattern).expect("a valid pattern")
});
/// Places where only a password can stand. What follows the value is matched too.
static BY_POSITION: LazyLock<[Regex; 5]> = LazyLock::new(|| {
    let patterns = [
        r"(?:--password |sshpass -p ?|mysql[a-z]* (?:[^\n]*? )?-p|(?: -u|--user) [^\s:]+:)(?<value>[^\s$<\[-][^\s`]*[^\s`.,])",
        r"<(?i-u:password|secret|token|api_?key)>(?<value>[^<$\[]+)<",
        r"(?<value>\[redacted\]@[^\s@]*[^\s@.a-z0-9:/][^\s@]*)@",
        r":(?<value>[^\s:@$\[/][^\s:@]*)@(?:tcp|unix)\(",
        r"://(?<value>[A-Za-z0-9_-]{20,})@",
    ];
    patterns.map(|pattern| Regex::new(pattern).expect("a valid pattern"))
});
/// As in "log in with password Tr0ub4dor".
static AFTER_PASSWORD: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"(?i-u:password|passphrase) ["'`]?(?<value>[^\s"'`(/]{5,}[^\s"'`,;.)(/])(?:$|[^(/])"#)
        .expect("a valid pattern")
});
static HEADER: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?i-u:authorization)\x22?: *\x22?[A-Za-z]+ (?<value>[A-Za-z0-9._~+/-]{7,}[A-Za-z0-9]=*)")
        .expect("a valid pattern")
});
static LONG_WORD: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"[A-Za-z0-9+/_-]{24,}=*").expect("a valid pattern"));
static CODE: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r"^[<{%/~=*&]|^\$(\{|[A-Z_0-9]+$|[a-z_]+$)|[(\[]|<.*>|://|^(?i-u:none|null|nil|true|false|undefined|[0-9]{1,3}[a-z]{0,7})$|^[A-Za-z_]+([.:]+[A-Za-z_]+)+$";
    Regex::new(pattern).expect("a valid pattern")
});
static HASH: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new("[0-9a-fA-F]{8}(-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}|[0-9a-f]{12,}").expect("a valid pattern")
});

/// Masks what is shaped like a credential, given a secret's name, or random. Commit hashes, UUIDs, paths and names stay.
pub fn mask_in_prose(text: &str) -> String {
    let mut text = text.to_owned();
    credentials::mask(&mut text);
    let text =
        BY_POSITION.iter().fold(text, |text, pattern| mask_where(pattern, &text, |found| !is_prose(&found["value"])));
    let text = mask_where(&NAMED, &text, |found| is_literal(&found["link"], &found["value"]));
    let text = mask_where(&AFTER_PASSWORD, &text, |found| mixes_letters_and_digits(&found["value"]));
    let text = mask_where(&HEADER, &text, |found| !found["value"][1..].chars().all(|c| c.is_ascii_lowercase()));
    let hide = |word: &str| if is_random(&HASH.replace_all(word, "")) { MASK } else { word }.to_owned();
    // A key may have slashes in it, but in an address or a path only the random part goes.
    let hide_parts = |found: &Captures| match text[..found.get_match().start()].ends_with(['.', ':']) {
        true => found[0].split('/').map(hide).collect::<Vec<_>>().join("/"),
        false => hide(&found[0]),
    };
    LONG_WORD.replace_all(&text, hide_parts).into_owned()
}

/// But for the names of hashes, which often follow the word.
fn mixes_letters_and_digits(word: &str) -> bool {
    let is_hash = ["argon2", "pbkdf2", "sha", "base64"].iter().any(|name| word.to_lowercase().starts_with(name));
    word.contains(char::is_alphabetic) && word.contains(char::is_numeric) && !is_hash && !CODE.is_match(word)
}

/// As in "the --password flag".
fn is_prose(word: &str) -> bool {
    ["flag", "option", "argument", "is", "and", "or", "to", "must", "should"].contains(&word)
}

fn mask_where(pattern: &Regex, text: &str, is_secret: impl Fn(&Captures) -> bool) -> String {
    let mask = |found: &Captures| match found.name("value").filter(|_| is_secret(found)) {
        Some(value) => format!(
            "{}{MASK}{}",
            &text[found.get_match().start()..value.start()],
            &text[value.end()..found.get_match().end()]
        ),
        None => found[0].to_owned(),
    };
    pattern.replace_all(text, mask).into_owned()
}

/// Whether what follows a secret's name is its value, and not code or the rest of the sentence.
fn is_literal(link: &str, value: &str) -> bool {
    let bare = value.trim_matches(['"', '\'', '`']);
    let is_quoted = value.starts_with(['"', '\'']);
    // "base64-encoded" and "SHA-256" describe a secret, and are none.
    let is_term = |part: &str| {
        let stem = part.trim_end_matches("url").trim_end_matches(|c: char| c.is_ascii_digit());
        let is_known = ["base", "sha", "utf", "argon", "pbkdf", "md", "hs", "rs", "es", "aes", "oauth", "v", "ed"];
        stem.chars().all(|c| c.is_ascii_alphabetic())
            && (!part.contains(char::is_numeric)
                || (stem.is_empty() && part.len() < 5)
                || is_known.contains(&stem.to_lowercase().as_str()))
    };
    let is_words = bare.split(['-', '_', '/', '\'']).all(is_term);
    let is_reference = bare.contains('_') && bare.chars().all(|c| c.is_ascii_uppercase() || c == '_');
    let is_code = CODE.is_match(bare) && !(is_quoted && bare.starts_with(char::is_alphanumeric));
    // Scripts with no spaces run on as one word, so other letters count only in an assignment.
    let is_value = bare.is_ascii() || (link == "=" && bare.contains(|c: char| c.is_ascii_alphanumeric()));
    !is_code && !is_reference && is_value && (link == "=" || is_quoted || (!is_words && bare.len() >= 6))
}

/// A name changes from letter to capital or digit between its words. A random key does so all the time.
fn is_random(word: &str) -> bool {
    let bytes = word.as_bytes();
    let is_break = |pair: &&[u8]| {
        pair.iter().all(u8::is_ascii_alphanumeric)
            && (pair[0].is_ascii_digit() != pair[1].is_ascii_digit()
                || (pair[0].is_ascii_lowercase() && pair[1].is_ascii_uppercase()))
    };
    let in_words: usize = bytes.split(|byte| !byte.is_ascii_lowercase()).map(<[u8]>::len).filter(|len| *len >= 3).sum();
    [u8::is_ascii_uppercase, u8::is_ascii_lowercase, u8::is_ascii_digit].iter().all(|class| bytes.iter().any(class))
        && bytes.len() >= 24
        && bytes.windows(2).filter(is_break).count() * 4 >= bytes.len()
        && in_words * 2 < bytes.len()
}

#[cfg(test)]
mod tests {
    use super::mask_in_prose;

    #[test]
    fn a_secret_goes_and_its_name_stays() {
        for (text, masked) in [
            ("Set DB_PASSWORD=letmein before the tests.", "Set DB_PASSWORD=[redacted] before the tests."),
            ("Set DB_PASSWORD=größe42 first.", "Set DB_PASSWORD=[redacted] first."),
            ("mysql -pS3cr3t --password=S3cr3t", "mysql -p[redacted] --password=[redacted]"),
            ("The staging password is hunter2.", "The staging password is [redacted]."),
            (r#"{"client_secret": "open sesame"}"#, r#"{"client_secret": [redacted]}"#),
            ("api_key: 9d905d543f1e2a7c8b6d4e3f2a1b0c9d", "api_key: [redacted]"),
            ("Send Authorization: Basic dXNlcjpwYXNz first", "Send Authorization: Basic [redacted] first"),
            ("**Password:** S3cr3tPw9 or Id=sa;Pwd=S3cr3tPw9;", "**Password:** [redacted] or Id=sa;Pwd=[redacted];"),
            ("DB_PASSWORD=$uperS3cret! STRIPE_KEY=4eC39HqLyjWDarjt", "DB_PASSWORD=[redacted] STRIPE_KEY=[redacted]"),
            ("<password>S3cr3t</password> --password S3cr3t", "<password>[redacted]</password> --password [redacted]"),
            ("curl -u admin:S3cr3t; mysql -u root -pS3cr3t", "curl -u admin:[redacted] mysql -u root -p[redacted]"),
            (
                "postgres://app:p@ss/w0rd#1@db:5432/x app:S3cr3t@tcp(db)",
                "postgres://app:[redacted]@db:5432/x app:[redacted]@tcp(db)",
            ),
            ("https://example.test/d/q7Lm2Xv9RtK4bN8Zp3Wc6Hd1Fy5/edit", "https://example.test/d/[redacted]/edit"),
            ("Sign with q7Lm2/Xv9RtK4bN8+Zp3Wc6Hd1Fy5GsJ0aEuTo.", "Sign with [redacted]."),
        ] {
            assert_eq!(mask_in_prose(text), masked);
            assert_eq!(mask_in_prose(masked), masked);
        }
    }

    #[test]
    fn code_and_talk_of_secrets_stay() {
        for text in [
            "Fixed in 9d905d543f1e2a7c8b6d4e3f2a1b0c9d8e7f6a5b for tenant 123E4567-e89b-12d3-a456-426614174000",
            "The token is base64-encoded, and the password is hashed with argon2. The secret is SHA-256 of it",
            "token = get_token(), password=None, SECRET_KEY=os.environ['KEY'], API_KEY=$KEY and max_tokens=4096",
            "parseHttp2ResponseHeadersV3 is in src/main/java/com/Example/OAuth2TokenStore.java",
            "A token: it expires. The refresh token is single-use. Check token == expected",
            "The mysql connection-pool needs mysql --port=3307",
            "Authorization: Bearer tokens expire hourly",
            "The token is base64url-encoded. secret: Vec<u8>, refresh_token: 30days, and the --password flag",
        ] {
            assert_eq!(mask_in_prose(text), text);
        }
    }
}
