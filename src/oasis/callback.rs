//! Tells of a topic's end, where no card does.

use std::collections::HashSet;
use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use caravan_bots::markdown::escape;
use jiff::Timestamp;
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use url::Url;

use super::topic::Topic;
use super::view::Status;
use crate::agent::history::Exchange;
use crate::agent::prompt;
use crate::models::Message;
use crate::outbox::{Letter, Place};
use crate::route::Origin;
use crate::runs::RunId;
use crate::services::Services;
use crate::store::{self, OwnerId, Queue, Tx};
use crate::text::{one_line, shorten};
use crate::{addresses, sessions, triggers};

const POSTS: Queue<Post> = Queue::new("callbacks");
const PATIENCE: Duration = Duration::from_secs(10);
const LONGEST_HEADING: usize = 80;

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Callback {
    /// With none of our secrets.
    Post { url: Url, session: String, may_be_private: bool },
    /// The assistant is given the result there, and answers it.
    Session(String),
    /// The result joins that conversation, with no model call.
    Conversation(Origin),
}

#[derive(Clone, Serialize, Deserialize)]
struct Post {
    id: u64,
    owner: OwnerId,
    url: Url,
    may_be_private: bool,
    body: Body,
}

#[derive(Clone, Serialize, Deserialize)]
struct Body {
    user_id: String,
    text: String,
    session_id: String,
}

/// The runs whose results someone is waiting for, and will pass on.
#[derive(Default)]
pub struct Awaited(Mutex<HashSet<RunId>>);

impl Awaited {
    /// Until the guard is dropped.
    pub fn enter(&self, run: RunId) -> impl Drop + use<'_> {
        struct Guard<'a>(&'a Awaited, RunId);
        impl Drop for Guard<'_> {
            fn drop(&mut self) {
                self.0.0.lock().remove(&self.1);
            }
        }
        self.0.lock().insert(run);
        Guard(self, run)
    }
}

pub(super) fn make(
    tx: &mut Tx,
    services: &Arc<Services>,
    topic: &Topic,
    status: Status,
    conclusion: &str,
    result: &str,
) -> store::Result<()> {
    let Topic { id, run, owner, question, .. } = topic;
    let text = prompt!(
        services.prompts,
        "oasis/callback",
        id = id,
        status = status.name(),
        question = question,
        conclusion = conclusion
    );
    match topic.callback.clone().filter(|_| !services.awaited.0.lock().contains(run)) {
        None => Ok(()),
        Some(Callback::Post { url, session, may_be_private }) => {
            let body = Body { user_id: topic.user.clone(), text, session_id: session };
            let (services, post) =
                (Arc::clone(services), Post { id: tx.next_id(), owner: *owner, url, may_be_private, body });
            POSTS.put(tx, *owner, post.id, &post)?;
            tx.after_commit(move || send(&services, post));
            Ok(())
        }
        Some(Callback::Session(session)) => {
            let origin = sessions::origin(tx, *owner, Some(&session))?;
            // Whoever stopped it knows, and a turn would cost them.
            let is_left =
                status != Status::Cancelled && triggers::leave(tx, services, &origin, Some(session), text, None)?;
            if is_left { Ok(()) } else { note(tx, services, &origin, *run, question, result) }
        }
        // Whoever stopped it there has been told.
        Some(Callback::Conversation(_)) if status == Status::Cancelled => Ok(()),
        Some(Callback::Conversation(origin)) => note(tx, services, &origin, *run, question, result),
    }
}

/// Adds a question and what came of it to a conversation, and to its chat if it has one.
pub fn note(
    tx: &mut Tx,
    services: &Services,
    origin: &Origin,
    run: RunId,
    question: &str,
    result: &str,
) -> store::Result<()> {
    let messages = vec![Message::User(format!("/{} {question}", super::KIND)), Message::assistant(result)];
    let exchange =
        Exchange { run, actor: origin.actor, at: Timestamp::now(), messages, is_hidden: false, verdict: None };
    origin.history().append(tx, &exchange)?;
    let text = format!("🏝 **{}**\n\n{result}", escape(&shorten(&one_line(question), LONGEST_HEADING)));
    origin.route.as_ref().map_or(Ok(()), |route| services.outbox.put(tx, Letter::new(route, text).at(Place::Interim)))
}

/// Sends what a crash kept from being tried.
pub async fn recover(services: &Arc<Services>) -> store::Result<()> {
    services.store.read(|reader| POSTS.recover(reader)).await?.into_iter().for_each(|post| send(services, post));
    Ok(())
}

fn send(services: &Arc<Services>, post: Post) {
    let services = Arc::clone(services);
    services.work.clone().spawn(async move {
        if let Err(error) = deliver(&services, &post).await {
            tracing::warn!("A topic's callback to {} failed: {error:#}.", post.url.host_str().unwrap_or_default());
        }
        services.store.write(move |tx| POSTS.remove(tx, post.owner, post.id)).await
    });
}

async fn deliver(services: &Services, Post { url, may_be_private, body, .. }: &Post) -> Result<()> {
    let client = addresses::client_within(&services.tools.settings, url, *may_be_private).await?;
    let sent = client.post(url.clone()).json(body).timeout(PATIENCE).send().await;
    sent.and_then(reqwest::Response::error_for_status).map(drop).map_err(|error| error.without_url().into())
}
