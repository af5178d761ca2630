//! The sessions that can serve as experts: those that workflows have made, and OpenClaw's.

use std::collections::BTreeMap;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use caravan_bots::net::{self, Proxy};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::agent::history::{self, History};
use crate::config::{OpenClawSettings, read_text};
use crate::store::{self, OwnerId, Reader};
use crate::text::tell;
use crate::{addresses, sessions};

const PATIENCE: Duration = Duration::from_secs(20);
const LARGEST_LISTING: usize = 16 << 20;
const MOST_LISTED: usize = 200;

#[derive(Serialize, ToSchema)]
pub struct ExpertSession {
    pub user_id: String,
    pub session_id: String,
    pub tag: String,
    pub message_count: usize,
}

pub fn of_experts(reader: &impl Reader, owner: OwnerId, user: &str) -> store::Result<Vec<ExpertSession>> {
    let mut found = Vec::new();
    for conversation in history::conversations(reader, owner)? {
        if let Some(session) = sessions::name_in(&conversation)
            && let Some((tag, _)) = session.split_once("#oasis#")
        {
            let message_count = History { owner, conversation: conversation.clone() }.count_messages(reader)?;
            found.push(ExpertSession {
                user_id: user.to_owned(),
                session_id: session.to_owned(),
                tag: tag.to_owned(),
                message_count,
            });
        }
    }
    Ok(found)
}

#[derive(Default, Serialize, Deserialize, ToSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct OpenClawSession {
    #[schema(required)]
    pub key: String,
    #[schema(required)]
    session_id: Option<String>,
    #[schema(required)]
    kind: Option<String>,
    #[schema(required)]
    channel: Option<String>,
    #[schema(required)]
    pub model: Option<String>,
    /// Milliseconds since 1970.
    #[schema(required)]
    updated_at: Option<u64>,
    #[schema(required)]
    context_tokens: Option<u64>,
    #[schema(required)]
    total_tokens: Option<u64>,
}

/// Newest first. A running OpenClaw is asked. An older one, or one that is down, has them in a file.
pub async fn of_openclaw(settings: &OpenClawSettings, filter: &str) -> Result<Vec<OpenClawSession>> {
    let mut found = match (ask(settings).await, &settings.sessions_file) {
        (Err(error), Some(path)) => {
            let text = read_text(path)?
                .ok_or(error)
                .with_context(|| tell!("config-unreadable", path = path.display().to_string()))?;
            let by_key: BTreeMap<String, OpenClawSession> =
                serde_json::from_str(&text).context("OPENCLAW_SESSIONS_FILE")?;
            by_key.into_iter().map(|(key, session)| OpenClawSession { key, ..session }).collect()
        }
        (asked, _) => asked?,
    };
    found.retain(|session| session.key.to_lowercase().contains(&filter.trim().to_lowercase()));
    found.sort_by_key(|session| std::cmp::Reverse(session.updated_at));
    Ok(found)
}

async fn ask(settings: &OpenClawSettings) -> Result<Vec<OpenClawSession>> {
    #[derive(Deserialize)]
    struct Invoked {
        result: Outcome,
    }
    #[derive(Deserialize)]
    struct Outcome {
        details: Listing,
    }
    #[derive(Deserialize)]
    struct Listing {
        sessions: Vec<OpenClawSession>,
    }
    let mut url = settings.url.clone().with_context(|| tell!("openclaw-not-set"))?;
    let base =
        url.path().trim_end_matches('/').trim_end_matches("/chat/completions").trim_end_matches("/v1").to_owned();
    url.set_path(&format!("{base}/tools/invoke"));
    let request = addresses::client(&Proxy::default(), &url)?.post(url).timeout(PATIENCE);
    let request = settings.key.iter().fold(request, |request, key| request.bearer_auth(key));
    let call = serde_json::json!({"tool": "sessions_list", "args": {"limit": MOST_LISTED}});
    let unreachable = |error| anyhow::Error::msg(tell!("openclaw-unlisted", cause = net::cause(&error)));
    let response = request.json(&call).send().await.map_err(unreachable)?;
    ensure!(response.status().is_success(), tell!("openclaw-unlisted", cause = response.status().to_string()));
    let body = net::read_at_most(response, LARGEST_LISTING).await.map_err(unreachable)?.unwrap_or_default();
    Ok(serde_json::from_slice::<Invoked>(&body)
        .map_err(|error| anyhow::Error::msg(tell!("openclaw-unlisted", cause = error.to_string())))?
        .result
        .details
        .sessions)
}
