//! Tells the sender of a request that nobody has answered it in time.

use std::sync::Arc;
use std::time::Duration;

use jiff::Timestamp;

use super::view::RequestView;
use super::{REQUESTS, Request, SENDER, Source, Status, VALID_FOR};
use crate::services::Services;
use crate::store::{self, Directory, Reader, Tx};
use crate::worlds::RequestId;

/// Those whose sender waits for an answer. A broadcast's does not.
const AWAITED: Directory<RequestId> = Directory::new("world awaited requests");
const LOOK_INTERVAL: Duration = Duration::from_hours(1);

impl RequestView {
    /// One that was taken back has expired too, but early.
    pub fn has_lapsed(&self) -> bool {
        self.status == Status::Expired && self.expires_at.duration_since(self.created_at) >= VALID_FOR
    }
}

/// For a request that is being saved.
pub(super) fn track(tx: &mut Tx, request: &Request) -> store::Result<()> {
    match (request.opening.source(), request.status(Timestamp::now())) {
        (Source::WorldBroadcast, _) => Ok(()),
        (Source::ChatRequest, Status::Pending) => AWAITED.put(tx, &request.id.to_string(), &request.id),
        (Source::ChatRequest, _) => AWAITED.remove(tx, &request.id.to_string()),
    }
}

fn is_pending(reader: &impl Reader, id: RequestId) -> store::Result<bool> {
    Ok(REQUESTS
        .get(reader, &id.to_string())?
        .is_some_and(|request| request.status(Timestamp::now()) == Status::Pending))
}

/// It is saved again, so that a sender on another gateway hears of it too.
fn expire(tx: &mut Tx, services: &Arc<Services>, id: RequestId) -> store::Result<()> {
    let request = REQUESTS.get(tx, &id.to_string())?;
    let Some(mut request) = request.filter(|request| request.status(Timestamp::now()) == Status::Expired) else {
        return AWAITED.remove(tx, &id.to_string());
    };
    let world = request.world(tx)?;
    request.save(tx, services, world.as_ref())?;
    request.tell(tx, services, world.as_ref(), SENDER)
}

async fn look(services: &Arc<Services>) -> store::Result<()> {
    for id in services.store.read(|reader| AWAITED.values(reader)).await? {
        if !services.store.read(|reader| is_pending(reader, id)).await? {
            let shared = Arc::clone(services);
            services.store.write(move |tx| expire(tx, &shared, id)).await?;
        }
    }
    Ok(())
}

pub async fn keep_watch(services: Arc<Services>) {
    loop {
        if let Err(error) = look(&services.latest()).await {
            tracing::error!("Requests that have expired wait to be told of: {error}.");
        }
        tokio::time::sleep(LOOK_INTERVAL).await;
    }
}
