//! Links that sign a person in to the canvas.

use url::{Url, form_urlencoded};

use crate::denial::{Denial, Granted};
use crate::people::{self, credentials, sign_ins};
use crate::services::Services;
use crate::store::OwnerId;
use crate::text::{Language, say};

/// Its code is in the fragment, which no server, log or link preview is sent.
pub struct Link {
    pub url: Url,
    /// It can be opened from anywhere.
    pub is_public: bool,
}

pub fn secret(prefix: &str, language: Language) -> Granted<String> {
    credentials::random_secret(prefix)
        .map_err(|error| Denial::Busy(say!(language, "canvas-no-secret", cause = error.to_string())))
}

/// `page` is a route of the app, such as `/runs/7`.
pub async fn link(services: &Services, person: OwnerId, language: Language, page: Option<&str>) -> Granted<Link> {
    let canvas = &services.canvas;
    if !services.bots.serves(&services.store.read(|reader| people::known(reader, person)).await?) {
        return Err(Denial::Forbidden(say!(language, "canvas-guest")));
    }
    if let Some(lack) = canvas.files.lack(language) {
        return Err(Denial::Conflict(lack));
    }
    let (is_public, code) = (canvas.public_url().is_some(), secret("", language)?);
    let mut url = canvas.url().ok_or_else(|| Denial::Conflict(say!(language, "canvas-not-served")))?;
    let pairs = [("code", code.as_str())].into_iter().chain(page.map(|page| ("next", page)));
    let query = form_urlencoded::Serializer::new(String::new()).extend_pairs(pairs).finish();
    url.set_fragment(Some(&format!("/sign-in?{query}")));
    services.store.write(move |tx| sign_ins::issue_code(tx, person, &code)).await?;
    Ok(Link { url, is_public })
}

/// The canvas as a platform's web app. The platform writes its proof into the fragment, so `page` goes in the query.
pub fn app_url(base: &Url, page: Option<&str>) -> Url {
    let mut url = base.clone();
    if let Some(page) = page {
        url.query_pairs_mut().append_pair("next", page);
    }
    url
}
