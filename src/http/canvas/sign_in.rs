//! Signing in to the canvas, and out.

use std::sync::Arc;

use axum::body::Body;
use axum::extract::{Path, State};
use axum::http::header::USER_AGENT;
use axum::http::{HeaderMap, StatusCode};
use axum::{Extension, Json};
use caravan_bots::qr;
use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::canvas::sign_in;
use crate::http::Api;
use crate::http::acting::{Acting, Answer, Problem, shown_language};
use crate::http::guard::Visitor;
use crate::people::sign_ins::{self, CODE_MINUTES, SignIn, TOKEN_PREFIX, Way};
use crate::people::{self, Party};
use crate::store::{OwnerId, Tx};
use crate::text::{Language, plain, say};

pub const PATH: &str = "/api/sign-in";
/// Anyone may send one, so it gets far less room than other bodies.
const LARGEST_PROOF: usize = 16 << 10;
/// How long after a Mini App was opened its proof is good.
const OLDEST_PROOF: SignedDuration = SignedDuration::from_hours(1);

#[derive(Deserialize, ToSchema)]
#[serde(untagged)]
#[schema(as = SignInProof)]
pub enum Proof {
    Link { code: String },
    MiniApp { init_data: String },
    Password { name: String, password: String },
}

#[derive(Serialize, ToSchema)]
pub struct SignedIn {
    /// A bearer for every route.
    token: String,
}

/// `reason` is Markdown.
fn refusal(status: StatusCode, reason: String) -> Problem {
    Problem { status, detail: plain(&reason) }
}

/// Turns the code of a link, a Telegram Mini App's `initData`, or a name and its password into a session.
#[utoipa::path(post, path = "/api/sign-in", security(()), request_body = Proof, responses((status = OK, body = SignedIn)))]
pub async fn sign_in(
    State(api): State<Arc<Api>>,
    Extension(visitor): Extension<Visitor>,
    headers: HeaderMap,
    body: Body,
) -> Answer<SignedIn> {
    let language = shown_language(&headers).unwrap_or_else(Language::of_system);
    let proof =
        axum::body::to_bytes(body, LARGEST_PROOF).await.ok().and_then(|body| serde_json::from_slice(&body).ok());
    let (services, proof) =
        (&api.services, proof.ok_or_else(|| refusal(StatusCode::UNPROCESSABLE_ENTITY, say!(language, "sign-in-how")))?);
    let spent = || refusal(StatusCode::UNAUTHORIZED, say!(language, "sign-in-code", minutes = CODE_MINUTES));
    let (person, way) = match &proof {
        Proof::Link { code } => {
            (services.store.read(|reader| sign_ins::code_holder(reader, code)).await?.ok_or_else(spent)?, Way::Link)
        }
        Proof::MiniApp { init_data } => (opener(&api, init_data, language).await?, Way::MiniApp),
        Proof::Password { name, password } => {
            api.strikes.check(visitor.address)?;
            let Some((person, _)) = api.doorman.check_password(services, name, &[password]).await? else {
                api.strikes.add(visitor.address);
                return Err(refusal(StatusCode::UNAUTHORIZED, say!(language, "sign-in-password")));
            };
            (person, Way::Password)
        }
    };
    if !services.bots.serves(&person) {
        return Err(refusal(StatusCode::FORBIDDEN, say!(language, "canvas-guest")));
    }
    let (token, device) = (sign_in::secret(TOKEN_PREFIX, language)?, device(&headers));
    let begin = move |tx: &mut Tx| match &proof {
        Proof::Link { code } if !sign_ins::spend_code(tx, code)? => Ok(None),
        _ => sign_ins::begin(tx, person.id, &token, way, device.clone()).map(|()| Some(token.clone())),
    };
    Ok(Json(SignedIn { token: services.store.write(begin).await?.ok_or_else(spent)? }))
}

/// Who has opened the Mini App of one of our bots.
async fn opener(api: &Api, proof: &str, language: Language) -> Result<Party, Problem> {
    let (services, stale) = (&api.services, || refusal(StatusCode::UNAUTHORIZED, say!(language, "sign-in-app")));
    let signed = services.bots.0.iter().find_map(|bot| Some((bot, bot.courier.channel().launch(proof)?)));
    let (bot, launch) = signed.ok_or_else(stale)?;
    if Timestamp::now().as_second().abs_diff(launch.at) > OLDEST_PROOF.as_secs().unsigned_abs() {
        return Err(stale());
    }
    let person = services.store.read(|reader| people::find(reader, &bot.gate.person(&launch.user))).await?;
    let person = person
        .filter(|person| bot.gate.admits(person))
        .ok_or_else(|| refusal(StatusCode::FORBIDDEN, say!(language, "canvas-guest")))?;
    let is_barred = services.store.read(|reader| sign_ins::is_barred(reader, person.id, launch.at)).await?;
    if is_barred { Err(stale()) } else { Ok(person) }
}

/// Only names of ours are kept, and nothing that the caller wrote.
fn device(headers: &HeaderMap) -> Option<String> {
    // Each browser also names those that come after it here.
    const BROWSERS: &[(&str, &str)] = &[
        ("Telegram", "Telegram"),
        ("Edg", "Edge"),
        ("Firefox", "Firefox"),
        ("Chrome", "Chrome"),
        ("Safari", "Safari"),
    ];
    const SYSTEMS: &[(&str, &str)] = &[
        ("iPhone", "iPhone"),
        ("iPad", "iPad"),
        ("Android", "Android"),
        ("Windows", "Windows"),
        ("Mac OS", "Mac"),
        ("Linux", "Linux"),
    ];
    let agent = headers.get(USER_AGENT)?.to_str().ok()?;
    let named = [BROWSERS, SYSTEMS].map(|known| known.iter().find(|(mark, _)| agent.contains(mark)));
    Some(Vec::from_iter(named.into_iter().flatten().map(|(_, name)| *name)).join(" · ")).filter(|name| !name.is_empty())
}

/// A personal key could otherwise make itself a session, which would outlive it and might reach further.
fn manager(Acting { caller, origin, .. }: &Acting) -> Result<OwnerId, Problem> {
    match caller.sign_in.is_some() || caller.is_trusted {
        true => Ok(caller.owner),
        false => Err(refusal(StatusCode::FORBIDDEN, say!(origin.language, "sign-in-by-key"))),
    }
}

#[derive(Serialize, ToSchema)]
#[schema(as = SignIn)]
pub struct Listed {
    id: String,
    way: Way,
    #[schema(required)]
    device: Option<String>,
    created_at: Timestamp,
    expires_at: Timestamp,
    /// It is the one that asks.
    is_current: bool,
}

/// The caller's own sessions, newest first.
#[utoipa::path(get, path = "/api/sign-ins", responses((status = OK, body = Vec<Listed>)))]
pub async fn list(acting: Acting) -> Answer<Vec<Listed>> {
    let person = manager(&acting)?;
    let listed = |SignIn { id, way, device, created_at, expires_at, .. }| {
        let is_current = acting.caller.sign_in == Some(id);
        Listed { id: id.to_string(), way, device, created_at, expires_at, is_current }
    };
    let all = acting.services().store.read(|reader| sign_ins::list(reader, person)).await?;
    Ok(Json(all.into_iter().map(listed).collect()))
}

/// Ends one of the caller's sessions. The id `current` signs the caller out.
#[utoipa::path(delete, path = "/api/sign-ins/{id}", responses((status = NO_CONTENT)))]
pub async fn end(acting: Acting, Path(id): Path<String>) -> Result<StatusCode, Problem> {
    let (person, id) = (manager(&acting)?, if id == "current" { acting.caller.sign_in } else { id.parse().ok() });
    match acting.services().store.write(move |tx| id.map_or(Ok(false), |id| sign_ins::end(tx, person, id))).await? {
        true => Ok(StatusCode::NO_CONTENT),
        false => Err(refusal(StatusCode::NOT_FOUND, say!(acting.origin.language, "sign-in-unknown"))),
    }
}

#[derive(Serialize, ToSchema)]
pub struct SignInLink {
    url: String,
    qr_svg: String,
    /// It can be opened from anywhere, and not only on the gateway's own machine or network.
    is_public: bool,
    /// How long it is good for.
    minutes: u64,
}

/// A link that signs the caller in once, on another device.
#[utoipa::path(post, path = "/api/sign-in/link", responses((status = OK, body = SignInLink)))]
pub async fn link(acting: Acting) -> Answer<SignInLink> {
    let sign_in::Link { url, is_public } =
        sign_in::link(acting.services(), manager(&acting)?, acting.origin.language, None).await?;
    let qr_svg = qr::drawing(url.as_str()).unwrap_or_default();
    Ok(Json(SignInLink { url: url.into(), qr_svg, is_public, minutes: CODE_MINUTES }))
}
