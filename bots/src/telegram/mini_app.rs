//! Checks the `initData` with which Telegram tells a Mini App who has opened it.

use std::collections::BTreeMap;

use ring::hmac::{self, HMAC_SHA256, Key};
use serde::Deserialize;

use crate::Launch;

/// `None` unless it was signed for the bot that has this token.
pub fn launch(token: &str, init_data: &str) -> Option<Launch> {
    #[derive(Deserialize)]
    struct User {
        id: u64,
    }
    let mut fields = BTreeMap::from_iter(url::form_urlencoded::parse(init_data.as_bytes()));
    let hash = hex::decode(&*fields.remove("hash")?).ok()?;
    // With a line break in a field, one signed text could be read as other fields.
    if fields.iter().any(|(name, value)| name.contains(['\n', '=']) || value.contains('\n')) {
        return None;
    }
    let signed = Vec::from_iter(fields.iter().map(|(name, value)| format!("{name}={value}"))).join("\n");
    let key = hmac::sign(&Key::new(HMAC_SHA256, b"WebAppData"), token.as_bytes());
    hmac::verify(&Key::new(HMAC_SHA256, key.as_ref()), signed.as_bytes(), &hash).ok()?;
    let user: User = serde_json::from_str(fields.get("user")?).ok()?;
    Some(Launch { user: user.id.to_string(), at: fields.get("auth_date")?.parse().ok()? })
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    const SIGNED: &str = "user=%7B%22id%22%3A1%7D&auth_date=1700000000\
        &hash=b6f1fb044ab7688d6a99dae174f7b10638925f9a72dd460143f0f59f0486f124";

    #[test]
    fn a_proof_holds_only_for_its_own_bot() {
        assert_eq!(launch("42:TEST", SIGNED), Some(Launch { user: "1".to_owned(), at: 1_700_000_000 }));
        assert_eq!(launch("43:TEST", SIGNED), None);
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn no_edit_makes_a_proof_say_something_else(at in 0..=SIGNED.len(), cut in 0..3_usize, put in "[&=%0-9a-f\n]{0,4}|&user=\\{\"id\":2\\}") {
            let edited = format!("{}{put}{}", &SIGNED[..at], SIGNED.get(at + cut..).unwrap_or_default());
            prop_assert!([None, launch("42:TEST", SIGNED)].contains(&launch("42:TEST", &edited)));
        }
    }
}
