//! Addresses as a recording keeps them: apart from their origin, and from the ids and times in them.

use percent_encoding::percent_decode_str;
use url::{Position, Url};

use crate::variables::Variables;

const ID: &str = "{id}";

/// The scheme, host and port of a run's start page, or nothing for one that has none.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Origin(pub String);

/// The parts of an address lie between these.
fn is_joint(c: char) -> bool {
    "/?&=#".contains(c)
}

/// Also a time, or a token.
fn is_id(part: &str) -> bool {
    let decoded = decoded(part);
    let is_mixed =
        decoded.chars().skip(1).filter(char::is_ascii_uppercase).count() > 2 && decoded.contains(char::is_lowercase);
    let is_hex = decoded.len() >= 6 && decoded.chars().all(|c| c.is_ascii_hexdigit() || c == '-');
    decoded.contains(|c: char| c.is_ascii_digit())
        || is_hex
        || (decoded.len() >= 8 && is_mixed && !decoded.contains(' '))
        || decoded == crate::redact::MASK
}

fn decoded(part: &str) -> String {
    percent_decode_str(&part.replace('+', " ")).decode_utf8_lossy().into_owned()
}

/// A fragment that is not a route only says how far the page has scrolled.
fn without_anchor(url: &str) -> &str {
    url.split_once('#').filter(|(_, fragment)| !fragment.starts_with(['/', '!'])).map_or(url, |(rest, _)| rest)
}

impl Origin {
    pub fn of(url: &str) -> Self {
        Self(Url::parse(url).ok().filter(Url::has_host).map_or_default(|url| url.origin().ascii_serialization()))
    }

    /// From the path on, if the address is on this origin.
    pub fn relative(&self, url: &str) -> String {
        match url.strip_prefix(&self.0).filter(|_| !self.0.is_empty()) {
            Some("") => "/".to_owned(),
            Some(path) if path.starts_with('/') && !path.starts_with("//") => path.to_owned(),
            _ => url.to_owned(),
        }
    }

    pub fn absolute(&self, url: &str) -> String {
        if url.starts_with('/') && !url.starts_with("//") { format!("{}{url}", self.0) } else { url.to_owned() }
    }

    /// What stays the same from one run to the next.
    pub fn shape(&self, url: &str) -> String {
        let url = self.relative(without_anchor(url));
        // Another origin is kept by its host alone, as a test server's port changes.
        let (host, rest) = match Url::parse(&url) {
            Ok(whole) if whole.has_host() => {
                let path_at = url.match_indices('/').nth(2).map_or(url.len(), |(at, _)| at);
                (format!("//{}", &whole[Position::BeforeHost..Position::AfterHost]), &url[path_at..])
            }
            Ok(other) => return format!("{}:", other.scheme()),
            Err(_) => (String::new(), url.as_str()),
        };
        let part = |with_joint: &str| {
            let part = with_joint.trim_end_matches(is_joint);
            let is_key = with_joint.ends_with('=');
            if is_id(part) && !is_key && !part.contains("${") {
                format!("{ID}{}", &with_joint[part.len()..])
            } else {
                with_joint.to_owned()
            }
        };
        host + &rest.split_inclusive(is_joint).map(part).collect::<String>()
    }
}

/// Whether `url` has the recorded shape. It may have more in its query, and in any order.
pub fn is_alike(shape: &str, url: &str, origin: &Origin, variables: &Variables) -> bool {
    let now = origin.shape(url);
    let same_part = |wanted: &str, now: &str| {
        // A variable's value may have been turned into a slug, or have changed since.
        wanted.contains("${") || decoded(wanted).eq_ignore_ascii_case(&decoded(now)) || (now == ID && is_id(wanted))
    };
    let fits = |wanted: &str| {
        let [(wanted_path, wanted_query), (path, query)] =
            [wanted, now.as_str()].map(|url| url.split_once('?').unwrap_or((url, "")));
        let [wanted_path, path] =
            [wanted_path, path].map(|path| path.trim_end_matches('/').split('/').collect::<Vec<_>>());
        let pairs = |query: &str| {
            query
                .split('&')
                .filter(|pair| !pair.is_empty())
                .map(|pair| pair.split(is_joint).map(str::to_owned).collect())
                .collect::<Vec<Vec<_>>>()
        };
        let same_pair = |a: &Vec<String>, b: &Vec<String>| {
            a.len() == b.len() && a.iter().zip(b).all(|(a, b)| a == ID || same_part(a, b))
        };
        wanted_path.len() == path.len()
            && wanted_path.iter().zip(&path).all(|(wanted, now)| same_part(wanted, now))
            && pairs(wanted_query).iter().all(|wanted| pairs(query).iter().any(|pair| same_pair(wanted, pair)))
    };
    fits(shape) || fits(&origin.relative(&variables.expand(&shape.to_owned())))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ids_and_times_may_differ_and_nothing_else() {
        let (then, now) = (Origin::of("http://a.test:1/"), Origin::of("https://b.test/"));
        let alike = |was: &str, is: &str| {
            is_alike(&then.shape(&then.absolute(was)), &now.absolute(is), &now, &Variables::default())
        };
        assert!(alike("/user/301/change/?t=1700000000&q=a+b#top", "/user/9f8e7d/change?q=a%20b&t=5&more=1"));
        assert!(alike("http://other.test:7/#/order/1", "http://other.test:8/#/order/22"));
        for (was, is) in [
            ("/user/301", "/user/new"),
            ("/cart", "/login?next=/cart"),
            ("/?q=tea", "/?q=rum"),
            ("/#/cart", "/#/home"),
            ("/a", "http://c.test/a"),
        ] {
            assert!(!alike(was, is), "{was}");
        }
    }
}
