//! Who acts in a world, and all that a member can do there. Each of those is done here, or at the gateway that they visit.

use std::sync::Arc;
use std::time::Duration;

use reqwest::Method;
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::members::{self, Joining, MembershipView};
use super::refusal::{Code, Done, Trouble};
use super::requests::answering;
use super::requests::listing::{self, Filter, Listing};
use super::requests::sending::{self, Asking};
use super::requests::turns::{self, Judging, Saying};
use super::requests::view::RequestView;
use super::search::{self, Found, Query};
use super::visits::{self, Visit};
use super::world::{self, Detail};
use super::{REQUESTS_PER_MINUTE, RequestId};
use crate::given::Given;
use crate::people::{self, Party};
use crate::services::Services;
use crate::store::{self, OwnerId, Reader, Rider, Snapshot, Tx};
use crate::text::{Language, say};

#[derive(Clone)]
pub struct Actor {
    pub services: Arc<Services>,
    pub person: Party,
    pub language: Language,
    /// `None` in a world of this gateway's.
    pub visit: Option<Visit>,
    /// It is committed with whatever they change, or after it if that is elsewhere.
    pub rider: Option<Rider>,
}

/// A guest has only the worlds that they were invited to, and no direct chats.
pub(super) fn reaches(services: &Services, person: &Party, world: Option<&str>) -> bool {
    world.is_some_and(|world| person.guest_of.contains_key(world)) || services.bots.serves(person)
}

/// Hands the store its own errors, some of which it can mend.
fn parted<T>(done: Done<T>) -> store::Result<Done<T>> {
    if let Err(Trouble::Store(error)) = done { Err(error) } else { Ok(done) }
}

impl Actor {
    pub fn new(services: &Arc<Services>, person: Party, language: Language) -> Self {
        Self { services: Arc::clone(services), person, language, visit: None, rider: None }
    }

    /// `via` is the id of one of their visits.
    pub fn load(
        reader: &impl Reader,
        services: &Arc<Services>,
        person: OwnerId,
        language: Language,
        via: Option<u64>,
    ) -> Done<Self> {
        let gone = || Code::WorldNotFound.because(say!(language, "world-no-visit"));
        let visit = via.map(|id| visits::get(reader, person, id)?.ok_or_else(gone)).transpose()?;
        Ok(Self { visit, ..Self::new(services, people::known(reader, person)?, language) })
    }

    pub async fn find(services: &Arc<Services>, person: OwnerId, language: Language, via: Option<u64>) -> Done<Self> {
        services.store.read(|reader| parted(Self::load(reader, services, person, language, via))).await?
    }

    pub fn id(&self) -> OwnerId {
        self.person.id
    }

    pub fn sees(&self, world: &str) -> bool {
        self.reaches(Some(world))
    }

    pub(super) fn reaches(&self, world: Option<&str>) -> bool {
        reaches(&self.services, &self.person, world)
    }

    pub fn is_guest(&self) -> bool {
        !self.reaches(None)
    }

    pub fn check_unconfined(&self) -> Done<()> {
        if self.is_guest() { Err(Code::Forbidden.because(say!(self.language, "world-not-for-guests"))) } else { Ok(()) }
    }

    pub(super) fn check_pace(&self) -> Done<()> {
        let limit = u64::from(REQUESTS_PER_MINUTE.get());
        let too_fast = |_| Code::TooManyRequests.because(say!(self.language, "world-too-fast", limit = limit));
        self.services.worlds.requests.check_key(&self.id()).map_err(too_fast)
    }

    pub async fn read<T>(&self, read: impl Fn(&Snapshot) -> Done<T>) -> Done<T> {
        self.services.store.read(|reader| parted(read(reader))).await?
    }

    /// A refusal undoes nothing, so `change` must make its checks before its changes.
    pub async fn write<T: Send + 'static>(
        &self,
        change: impl Fn(&mut Tx, &Self) -> Done<T> + Send + 'static,
    ) -> Done<T> {
        let actor = self.clone();
        let write = move |tx: &mut Tx| {
            let value = change(tx, &actor)?;
            actor.rider.iter().try_for_each(|rider| rider(tx))?;
            Ok(value)
        };
        self.services.store.write(move |tx| parted(write(tx))).await?
    }

    /// `path` follows `/v1`, and `here` is what the gateway at the other end does with `body`.
    async fn change<B, T>(
        &self,
        path: &[&str],
        body: B,
        here: impl Fn(&mut Tx, &Self, B) -> Done<T> + Send + 'static,
    ) -> Done<T>
    where
        B: Clone + Serialize + Send + Sync + 'static,
        T: DeserializeOwned + Send + 'static,
    {
        let Some(visit) = &self.visit else { return self.write(move |tx, actor| here(tx, actor, body.clone())).await };
        let value = visit.call(self, Method::POST, path, &body).await?;
        if self.rider.is_some() {
            self.write(|_, _| Ok(())).await?;
        }
        Ok(value)
    }

    async fn answer(
        &self,
        id: RequestId,
        verb: &str,
        here: fn(&mut Tx, &Self, RequestId) -> Done<RequestView>,
    ) -> Done<RequestView> {
        self.change(&["chat-requests", &id.to_string(), verb], (), move |tx, actor, ()| here(tx, actor, id)).await
    }

    pub async fn detail(&self, world: &str) -> Done<Detail> {
        match &self.visit {
            Some(visit) => visit.call(self, Method::GET, &["worlds", world], &()).await,
            None => self.read(|reader| Ok(world::find(reader, self, world)?.detail(reader, self)?)).await,
        }
    }

    pub async fn membership(&self, world: &str) -> Done<MembershipView> {
        let Detail { membership, terms, .. } = self.detail(world).await?;
        membership.ok_or_else(|| members::outside(&terms.display_name, self.language))
    }

    pub async fn join(&self, world: &str, joining: Joining) -> Done<MembershipView> {
        let id = world.to_owned();
        self.change(&["worlds", world, "join"], joining, move |tx, actor, joining| {
            members::join(tx, actor, &id, joining)
        })
        .await
    }

    pub async fn leave(&self, world: &str) -> Done<MembershipView> {
        let id = world.to_owned();
        self.change(&["worlds", world, "membership", "leave"], (), move |tx, actor, ()| members::leave(tx, actor, &id))
            .await
    }

    pub async fn search(&self, query: &Query) -> Done<Found> {
        match &self.visit {
            Some(visit) => visit.call(self, Method::POST, &["worlds", "search"], query).await,
            None => search::search(self, query).await,
        }
    }

    pub async fn requests(&self, filter: &Filter) -> Done<Listing> {
        match &self.visit {
            Some(visit) => visit.call(self, Method::GET, &["chat-requests"], filter).await,
            None => self.read(|reader| listing::list(reader, self, filter)).await,
        }
    }

    pub async fn request(&self, asking: Asking) -> Done<RequestView> {
        let (Some(visit), &Given::Is(agent)) = (&self.visit, &asking.agent_code) else {
            return self.change(&["chat-requests"], asking, sending::send).await;
        };
        visit.consent(self, agent.to_string()).await?;
        let made = self.change(&["chat-requests"], asking, sending::send).await;
        visit.narrow_consent(self, agent, made.as_ref().ok().map(|view| view.chat_request_id)).await?;
        made
    }

    pub async fn accept(&self, id: RequestId) -> Done<RequestView> {
        if let Some(visit) = &self.visit {
            visit.consent(self, id.to_string()).await?;
        }
        self.answer(id, "accept", answering::accept).await
    }

    pub async fn reject(&self, id: RequestId) -> Done<RequestView> {
        self.answer(id, "reject", answering::reject).await
    }

    pub async fn close(&self, id: RequestId) -> Done<RequestView> {
        self.answer(id, "close", turns::close).await
    }

    pub async fn speak(&self, id: RequestId, saying: Saying) -> Done<RequestView> {
        let path = ["chat-requests", &id.to_string(), "turns"];
        self.change(&path, saying, move |tx, actor, saying| turns::speak(tx, actor, id, saying)).await
    }

    pub async fn rate(&self, id: RequestId, judging: Judging) -> Done<RequestView> {
        let path = ["chat-requests", &id.to_string(), "rating"];
        self.change(&path, judging, move |tx, actor, judging| turns::rate(tx, actor, id, judging)).await
    }

    /// Returns as soon as its revision is greater than `after`, or else once `patience` is over.
    pub async fn watch(&self, id: RequestId, after: u64, patience: Duration) -> Done<RequestView> {
        match &self.visit {
            Some(visit) => visit.poll(self, &["chat-requests", &id.to_string()], after, patience).await,
            None => turns::watch(self, id, after, patience).await,
        }
    }
}
