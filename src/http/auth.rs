//! Works out who is calling. Where a request comes from proves nothing, since tunnels deliver from loopback.

use std::collections::HashMap;
use std::num::NonZeroU32;

use axum::http::header::AUTHORIZATION;
use axum::http::{HeaderMap, StatusCode};
use governor::{DefaultKeyedRateLimiter, Quota, RateLimiter};
use parking_lot::Mutex;
use serde::Deserialize;
use subtle::ConstantTimeEq;
use tokio::sync::{OnceCell, Semaphore};

use super::ApiError;
use crate::config::HttpSettings;
use crate::people::{self, Party, credentials, sign_ins};
use crate::services::Services;
use crate::store::OwnerId;
use crate::text::tell;
use crate::{operator, sessions};

/// Where TeamClaw's services send their token.
pub const INTERNAL_HEADER: &str = "x-internal-token";
const GUESSES_PER_MINUTE: NonZeroU32 = NonZeroU32::new(5).unwrap();
const MOST_REMEMBERED: usize = 10_000;
/// Whom the internal token acts as when it names nobody.
const SYSTEM_USER: &str = "system";

pub struct Caller {
    pub owner: OwnerId,
    /// Named in the bearer.
    pub session: Option<String>,
    /// The id of the sign-in whose token it has.
    pub sign_in: Option<u64>,
    /// It has the operator's key, a sign-in of the operator's, or the internal token.
    pub is_trusted: bool,
    /// And its bearer names no user, so it has the operator's reach for whomever it acts.
    pub is_operator: bool,
}

impl Caller {
    /// Only a trusted caller may name another user. Anyone else acts as themselves.
    pub async fn on_behalf_of(&self, services: &Services, user: Option<&str>) -> Result<OwnerId, ApiError> {
        match user.filter(|_| self.is_trusted) {
            Some(user) => named(services, user).await,
            None => Ok(self.owner),
        }
    }
}

/// What a body can say of its sender.
#[derive(Default, Deserialize)]
pub struct Claims {
    #[serde(alias = "user_id")]
    pub user: Option<String>,
    pub password: Option<String>,
}

pub struct Doorman {
    api_key: Option<String>,
    internal_token: Option<String>,
    operator: OnceCell<OwnerId>,
    /// By the fingerprint of a name and its password: the hash that they matched.
    proven: Mutex<HashMap<String, String>>,
    guesses: DefaultKeyedRateLimiter<OwnerId>,
    /// Each check takes 19 MB, and a core for a while.
    checking: Semaphore,
}

pub fn bearer(headers: &HeaderMap) -> Option<&str> {
    let (scheme, secret) = std::str::from_utf8(headers.get(AUTHORIZATION)?.as_bytes()).ok()?.trim().split_once(' ')?;
    scheme.eq_ignore_ascii_case("bearer").then(|| secret.trim())
}

/// The bearer, or the header in which TeamClaw's services send theirs.
pub fn token(headers: &HeaderMap) -> Option<&str> {
    headers.get(INTERNAL_HEADER).and_then(|token| token.to_str().ok()).or(bearer(headers))
}

/// Whether it has the form of a key or session that we made, which is too long to be guessed.
pub fn is_issued(bearer: &str) -> bool {
    [credentials::KEY_PREFIX, sign_ins::TOKEN_PREFIX].iter().any(|prefix| bearer.starts_with(prefix))
}

pub fn check_session(session: &str) -> Result<(), ApiError> {
    if sessions::is_name(session) {
        Ok(())
    } else {
        Err(ApiError::bad_request(tell!("api-session-id", limit = sessions::LONGEST_NAME)))
    }
}

fn refused() -> ApiError {
    ApiError::new(StatusCode::UNAUTHORIZED, "invalid_api_key", tell!("api-wrong-key"))
}

/// What follows `secret` and a colon, if the bearer starts with that secret.
fn after<'a>(secret: Option<&str>, bearer: &'a str) -> Option<&'a str> {
    let (start, rest) = bearer.split_at_checked(secret?.len())?;
    let rest = if rest.is_empty() { rest } else { rest.strip_prefix(':')? };
    bool::from(start.as_bytes().ct_eq(secret?.as_bytes())).then_some(rest)
}

impl Doorman {
    pub fn new(settings: &HttpSettings) -> Self {
        Self {
            api_key: settings.api_key.clone(),
            internal_token: settings.internal_token.clone(),
            operator: OnceCell::new(),
            proven: Mutex::default(),
            guesses: RateLimiter::keyed(Quota::per_minute(GUESSES_PER_MINUTE)),
            checking: Semaphore::new(1),
        }
    }

    /// Whether it is the operator's key or the internal token, with nothing added, or a session of the operator's.
    pub async fn is_trusted(&self, services: &Services, secret: Option<&str>) -> bool {
        let Some(secret) = secret else { return false };
        if secret.starts_with(sign_ins::TOKEN_PREFIX) {
            return self
                .identify(services, Some(secret), &Claims::default())
                .await
                .is_ok_and(|caller| caller.is_trusted);
        }
        [&self.api_key, &self.internal_token].into_iter().any(|known| after(known.as_deref(), secret) == Some(""))
    }

    /// Whether it starts with the operator's key or the internal token.
    pub fn is_configured(&self, bearer: &str) -> bool {
        [&self.api_key, &self.internal_token].into_iter().any(|known| after(known.as_deref(), bearer).is_some())
    }

    pub async fn identify(
        &self,
        services: &Services,
        bearer: Option<&str>,
        claims: &Claims,
    ) -> Result<Caller, ApiError> {
        let Some(bearer) = bearer else {
            let missing = || ApiError::new(StatusCode::UNAUTHORIZED, "missing_api_key", tell!("api-no-key"));
            let (name, password) = claims.user.as_ref().zip(claims.password.as_ref()).ok_or_else(missing)?;
            return self.log_in(services, name, password).await;
        };
        let as_operator = after(self.api_key.as_deref(), bearer);
        if let Some(rest) = as_operator.or_else(|| after(self.internal_token.as_deref(), bearer)) {
            let (user, session) =
                rest.split_once(':').map_or((rest, None), |(user, session)| (user, Some(session.to_owned())));
            let owner = match user {
                "" if as_operator.is_some() => *self.operator.get_or_try_init(|| operator::identity(services)).await?,
                "" => named(services, claims.user.as_deref().unwrap_or(SYSTEM_USER)).await?,
                user => named(services, user).await?,
            };
            return Ok(Caller { owner, session, sign_in: None, is_trusted: true, is_operator: user.is_empty() });
        }
        let (first, rest) = bearer.split_once(':').map_or((bearer, None), |(first, rest)| (first, Some(rest)));
        match rest {
            _ if first.starts_with(sign_ins::TOKEN_PREFIX) => {
                let ended = || ApiError::new(StatusCode::UNAUTHORIZED, "invalid_api_key", tell!("sign-in-ended"));
                let (id, person) =
                    services.store.read(|reader| sign_ins::holder(reader, first)).await?.ok_or_else(ended)?;
                let is_operator = services.bots.is_operator(&person);
                Ok(Caller { sign_in: Some(id), is_trusted: is_operator, is_operator, ..admit(services, person, rest)? })
            }
            Some(secret) if !first.starts_with(credentials::KEY_PREFIX) => self.log_in(services, first, secret).await,
            _ => {
                let holder = services.store.read(|reader| credentials::holder(reader, first)).await?;
                admit(services, holder.ok_or_else(refused)?, rest)
            }
        }
    }

    /// `secret` is a password, which may hold colons, and perhaps a colon and a session.
    async fn log_in(&self, services: &Services, name: &str, secret: &str) -> Result<Caller, ApiError> {
        let readings = Vec::from_iter([secret].into_iter().chain(secret.rsplit_once(':').map(|(start, _)| start)));
        let (person, password) = self.check_password(services, name, &readings).await?.ok_or_else(refused)?;
        admit(services, person, secret.get(password.len() + 1..))
    }

    /// The user, and whichever of `readings` is their password. All of them count as one guess.
    pub async fn check_password<'a>(
        &self,
        services: &Services,
        name: &str,
        readings: &[&'a str],
    ) -> Result<Option<(Party, &'a str)>, ApiError> {
        let Some((person, hash)) = services.store.read(|reader| credentials::password_of(reader, name)).await? else {
            return Ok(None);
        };
        let fingerprint = |secret: &str| credentials::fingerprint(&format!("{name}:{secret}"));
        let recall = || readings.iter().find(|password| self.proven.lock().get(&fingerprint(password)) == Some(&hash));
        if let Some(password) = recall() {
            return Ok(Some((person, password)));
        }
        let _checking = self.checking.acquire().await;
        // Requests that came together with the same password need only the first one's check.
        if let Some(password) = recall() {
            return Ok(Some((person, password)));
        }
        if self.guesses.check_key(&person.id).is_err() {
            return Err(ApiError::new(
                StatusCode::TOO_MANY_REQUESTS,
                "too_many_attempts",
                tell!("api-too-many-guesses"),
            ));
        }
        for &password in readings {
            let (guess, stored) = (password.to_owned(), hash.clone());
            if tokio::task::spawn_blocking(move || credentials::is_password(&guess, &stored)).await.is_ok_and(|is| is) {
                let mut proven = self.proven.lock();
                if proven.len() >= MOST_REMEMBERED {
                    proven.clear();
                }
                proven.insert(fingerprint(password), hash.clone());
                return Ok(Some((person, password)));
            }
        }
        Ok(None)
    }
}

fn admit(services: &Services, person: Party, session: Option<&str>) -> Result<Caller, ApiError> {
    let session = session.map(str::to_owned);
    if services.bots.serves(&person) {
        Ok(Caller { owner: person.id, session, sign_in: None, is_trusted: false, is_operator: false })
    } else {
        Err(refused())
    }
}

/// The user of this name, or the person who has it as their platform id. A new name makes a new user.
pub async fn named(services: &Services, name: &str) -> Result<OwnerId, ApiError> {
    let known = services.store.read(|reader| {
        let aliases = services.bots.0.iter().filter(|bot| bot.takes_guests()).map(|bot| bot.gate.person(name));
        [credentials::user(name)]
            .into_iter()
            .chain(aliases)
            .find_map(|alias| people::find(reader, &alias).transpose())
            .transpose()
    });
    if let Some(person) = known.await? {
        return admit(services, person, None).map(|caller| caller.owner);
    }
    if !credentials::is_user_name(name) {
        return Err(ApiError::bad_request(tell!("user-name")));
    }
    let name = name.to_owned();
    Ok(services.store.write(move |tx| people::meet(tx, &credentials::user(&name), &name)).await?.id)
}
