//! A person's place in a world on another gateway, which they reach with a key, as any outside agent does.

use std::num::NonZeroU32;
use std::sync::Arc;
use std::time::Duration;

use anyhow::Context;
use caravan_bots::net::{self, Backoff};
use governor::{Quota, RateLimiter};
use reqwest::Method;
use reqwest::header::ACCEPT_LANGUAGE;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use url::Url;

use super::accounts::{self, Verdict};
use super::news::{self, Venue};
use super::refusal::{Code, Done, Refusal, Trouble};
use super::requests::listing::Activity;
use super::requests::view::{Direction, RequestView};
use super::requests::{Status, expiry};
use super::{Actor, AgentId, RequestId, guests, members, speaker};
use crate::addresses;
use crate::runs::MOST_RUNS_AT_ONCE;
use crate::services::Services;
use crate::store::{self, OwnerId, Queue, Reader, Records, Tx};
use crate::text::{Language, say, shorten};

pub const LONG_POLL: Duration = Duration::from_secs(25);
pub const LONGEST_PAUSE: Duration = Duration::from_secs(30);
const VISITS: Queue<Visit> = Queue::new("world visits");
/// By visit, and the request that was made or accepted, or the agent that is being asked. Only these may cost a model call.
const CONSENTS: Records<()> = Records::new("world consents");
const MOST_VISITS: usize = 20;
const ANSWER_TIME: Duration = Duration::from_secs(20);
const LARGEST_ANSWER: usize = 32 << 20;
const LONGEST_NAME: usize = 80;
/// Whatever the other gateway sends.
const POLLS_AND_LETTERS_PER_MINUTE: NonZeroU32 = NonZeroU32::new(600).unwrap();
const WORTH_OF_A_LETTER: NonZeroU32 = NonZeroU32::new(30).unwrap();

#[derive(Clone, Serialize, Deserialize)]
pub struct Visit {
    pub id: u64,
    person: OwnerId,
    /// Up to and with `/v1`.
    base: Url,
    key: String,
    pub world_id: String,
    pub name: String,
    cursor: u64,
    is_stale: bool,
}

/// A long poll's parameters.
#[derive(Clone, Copy, Default, Serialize, Deserialize, utoipa::IntoParams)]
#[serde(default)]
#[into_params(parameter_in = Query)]
pub struct Wait {
    /// The last `revision` or `cursor` that the caller has seen.
    #[param(required = false)]
    pub after: u64,
    /// For how many seconds to wait for a later one, at most 50.
    #[param(required = false)]
    pub wait: u64,
}

pub fn get(reader: &impl Reader, person: OwnerId, id: u64) -> store::Result<Option<Visit>> {
    VISITS.get(reader, person, id)
}

pub fn all(reader: &impl Reader, person: OwnerId) -> store::Result<Vec<Visit>> {
    VISITS.values(reader, person)
}

fn take_consent(tx: &mut Tx, person: OwnerId, name: &str) -> store::Result<bool> {
    let is_there = CONSENTS.get(tx, person, name)?.is_some();
    CONSENTS.remove(tx, person, name).map(|()| is_there)
}

impl Visit {
    pub fn host(&self) -> &str {
        self.base.authority()
    }

    /// `input` is the query of a GET, and the body of anything else.
    pub(super) async fn call<T: DeserializeOwned>(
        &self,
        actor: &Actor,
        method: Method,
        path: &[&str],
        input: &(impl Serialize + Sync),
    ) -> Done<T> {
        let attempt = async {
            let mut url = self.base.clone();
            url.path_segments_mut().ok().context("it is no web address")?.extend(path);
            let may_be_private = actor.services.bots.is_operator(&actor.person);
            let client = addresses::client_within(&actor.services.tools.settings, &url, may_be_private).await?;
            let request = client.request(method.clone(), url).bearer_auth(&self.key).timeout(LONG_POLL + ANSWER_TIME);
            let request = if method == Method::GET { request.query(input) } else { request.json(input) };
            let cause = |error| anyhow::Error::msg(net::cause(&error));
            let response = request.header(ACCEPT_LANGUAGE, actor.language.code()).send().await.map_err(cause)?;
            let status = response.status();
            let body = net::read_at_most(response, LARGEST_ANSWER).await.map_err(cause)?.unwrap_or_default();
            let read = match status.is_success() {
                true => serde_json::from_slice(&body).map(Ok),
                false => serde_json::from_slice::<Box<Refusal>>(&body).map(Err),
            };
            read.ok().with_context(|| format!("its answer ({status}) is not a world's"))
        };
        let unreachable =
            |error| say!(actor.language, "world-unreachable", host = self.host(), cause = format!("{error:#}"));
        attempt.await.map_err(|error| Code::Unreachable.because(unreachable(error)))?.map_err(Trouble::Refused)
    }

    pub(super) async fn poll<T: DeserializeOwned>(
        &self,
        actor: &Actor,
        path: &[&str],
        after: u64,
        patience: Duration,
    ) -> Done<T> {
        self.call(actor, Method::GET, path, &Wait { after, wait: patience.min(LONG_POLL).as_secs() }).await
    }

    /// It is stored before the other gateway hears of it, since its news may come before its answer.
    pub(super) async fn consent(&self, actor: &Actor, to: String) -> Done<()> {
        if actor.services.engine.convened(actor.id()) >= MOST_RUNS_AT_ONCE {
            return Err(Code::TooManyRequests.because(say!(
                actor.language,
                "too-many-runs",
                limit = MOST_RUNS_AT_ONCE
            )));
        }
        let (person, name) = (self.person, format!("{}/{to}", self.id));
        Ok(actor.services.store.write(move |tx| CONSENTS.put(tx, person, &name, &())).await?)
    }

    /// Once the other gateway has answered, it holds for the request that was made, if any, and for no later one.
    pub(super) async fn narrow_consent(&self, actor: &Actor, agent: AgentId, made: Option<RequestId>) -> Done<()> {
        let (person, visit) = (self.person, self.id);
        let narrow = move |tx: &mut Tx| {
            let is_unused = take_consent(tx, person, &format!("{visit}/{agent}"))?;
            made.filter(|_| is_unused).map_or(Ok(()), |id| CONSENTS.put(tx, person, &format!("{visit}/{id}"), &()))
        };
        Ok(actor.services.store.write(narrow).await?)
    }

    /// Says whether the person has asked for this conversation or accepted it. That holds for one alone.
    fn use_consent(&self, tx: &mut Tx, view: &RequestView) -> store::Result<bool> {
        Ok(take_consent(tx, self.person, &format!("{}/{}", self.id, view.chat_request_id))?
            || view.direction == Direction::Outbound
                && take_consent(tx, self.person, &format!("{}/{}", self.id, view.peer.agent_code))?)
    }

    fn take_in(&self, tx: &mut Tx, services: &Arc<Services>, activity: &Activity) -> store::Result<()> {
        let Some(mut visit) = get(tx, self.person, self.id)? else { return Ok(()) };
        for view in &activity.chat_requests {
            let is_news = view.status == Status::Pending
                || speaker::run_of(tx, self.person, Some(self.id), view.chat_request_id)?.is_none()
                    && self.use_consent(tx, view)?;
            if is_news {
                news::tell(tx, services, self.person, Venue::Away(self.id), view.clone())?;
            }
        }
        if let Some(membership) = &activity.membership {
            let was_stale = std::mem::replace(&mut visit.is_stale, membership.status == members::Status::StaleProfile);
            if visit.is_stale && !was_stale {
                news::tell_stale(tx, services, self.person, self.id, membership)?;
            }
        }
        visit.cursor = activity.cursor;
        VISITS.put(tx, self.person, self.id, &visit)
    }

    /// Answers the requests that the person's standing orders cover, and leaves the rest.
    async fn apply_orders(&self, actor: &Actor, requests: Vec<RequestView>) -> Done<Vec<RequestView>> {
        let mut left = Vec::new();
        for view in requests {
            let mut verdict = Verdict::Ask;
            if (view.status, view.direction) == (Status::Pending, Direction::Inbound) {
                verdict = accounts::own(actor).await?.verdict(view.origin, Some(&self.world_id), view.peer.agent_code);
            }
            let is_answered = match verdict {
                Verdict::Accept => actor.accept(view.chat_request_id).await.is_ok(),
                Verdict::Reject => {
                    // Whether or not that arrives, the person is not troubled with it.
                    let _ = actor.reject(view.chat_request_id).await;
                    true
                }
                Verdict::Ask => false,
            };
            left.extend((!is_answered).then_some(view));
        }
        Ok(left)
    }

    pub fn end(&self, tx: &mut Tx) -> store::Result<()> {
        VISITS.remove(tx, self.person, self.id)
    }
}

/// One long poll. Gives how many letters it may have caused.
async fn hear(actor: &Actor, visit: &Visit) -> Done<usize> {
    let path = ["worlds", &visit.world_id, "activity"];
    let mut activity: Activity = visit.poll(actor, &path, visit.cursor, LONG_POLL).await?;
    if activity.cursor == visit.cursor {
        return Ok(0);
    }
    activity.chat_requests.truncate(super::requests::listing::MOST_CHANGES);
    activity.chat_requests = visit.apply_orders(actor, activity.chat_requests).await?;
    let (letters, visit) =
        (activity.chat_requests.iter().filter(|view| view.conversation.is_none()).count(), visit.clone());
    actor.write(move |tx, actor| Ok(visit.take_in(tx, &actor.services, &activity)?)).await.map(|()| letters)
}

/// Until the visit is ended, or its key is refused.
async fn follow(services: Arc<Services>, person: OwnerId, id: u64) -> Done<()> {
    let (pace, mut backoff) =
        (RateLimiter::direct(Quota::per_minute(POLLS_AND_LETTERS_PER_MINUTE)), Backoff::up_to(LONGEST_PAUSE));
    loop {
        pace.until_ready().await;
        let actor = Actor::find(&services.latest(), person, Language::default(), Some(id)).await?;
        let Some(visit) = actor.visit.clone().filter(|_| !actor.is_guest()) else { return Ok(()) };
        match hear(&actor, &visit).await {
            Ok(letters) => {
                backoff = Backoff::up_to(LONGEST_PAUSE);
                for _ in 0..letters {
                    let _ = pace.until_n_ready(WORTH_OF_A_LETTER).await;
                }
            }
            Err(trouble) if trouble.code() == Code::Unauthorized => {
                let give_up = move |tx: &mut Tx, actor: &Actor| {
                    let notice =
                        |language: Language| (say!(language, "world-key-refused", name = visit.name), Vec::new());
                    Ok(news::write(tx, &actor.services, person, notice).and_then(|()| visit.end(tx))?)
                };
                return actor.write(give_up).await;
            }
            Err(_) => backoff.wait().await,
        }
    }
}

/// Starts all that waits for news of requests: from each visit, and of this gateway's own that expire.
pub async fn resume_all(services: &Arc<Services>) -> store::Result<()> {
    tokio::spawn(expiry::keep_watch(Arc::clone(services)));
    for visit in services.store.read(|reader| VISITS.recover(reader)).await? {
        tokio::spawn(follow(Arc::clone(services), visit.person, visit.id));
    }
    Ok(())
}

/// `address` is that of the world, which ends in `/v1/worlds/<id>`. A key that is known gets the new address.
pub async fn begin(actor: &Actor, address: &str, key: &str) -> Done<Visit> {
    actor.check_unconfined()?;
    actor.check_pace()?;
    let parts = address.trim_end_matches('/').rsplit_once("/worlds/").filter(|_| key.starts_with(guests::KEY_PREFIX));
    let base = parts.and_then(|(base, _)| Url::parse(base).ok()).filter(|base| !base.authority().contains('@'));
    let (base, (_, world_id)) =
        base.zip(parts).ok_or_else(|| Code::InvalidWorldRequest.because(say!(actor.language, "world-visit-how")))?;
    let (person, key, name) = (actor.id(), key.to_owned(), String::new());
    let world_id = String::from_iter(url::form_urlencoded::parse(world_id.as_bytes()).map(|(id, _)| id));
    let mut visit = Visit { id: 0, person, base, key, world_id, name, cursor: 0, is_stale: false };
    let detail = Actor { visit: Some(visit.clone()), ..actor.clone() }.detail(&visit.world_id).await?;
    visit.name = shorten(&detail.terms.display_name, LONGEST_NAME);
    actor.write(move |tx, actor| keep(tx, actor, visit.clone())).await
}

fn keep(tx: &mut Tx, actor: &Actor, mut visit: Visit) -> Done<Visit> {
    let known = all(tx, actor.id())?;
    if let Some(same) = known.iter().find(|other| other.key == visit.key) {
        visit = Visit { base: visit.base, ..same.clone() };
    } else if known.len() >= MOST_VISITS {
        return Err(Code::TooManyRequests.because(say!(actor.language, "world-too-many-visits", limit = MOST_VISITS)));
    } else {
        visit.id = tx.next_id();
        let following = follow(Arc::clone(&actor.services), visit.person, visit.id);
        tx.after_commit(move || drop(tokio::spawn(following)));
    }
    VISITS.put(tx, visit.person, visit.id, &visit)?;
    Ok(visit)
}

/// For a conversation that its owner has stopped. If the other gateway is never reached, the turn's time runs out there.
pub(super) async fn close_in_time(actor: Actor, id: RequestId) {
    let mut backoff = Backoff::up_to(LONGEST_PAUSE);
    let close = async {
        while actor.close(id).await.is_err_and(|trouble| trouble.code() == Code::Unreachable) {
            backoff.wait().await;
        }
    };
    let _ = tokio::time::timeout(speaker::LONGEST_OUTAGE, close).await;
}
