//! `caravan canvas` and `caravan tunnel`.

use anyhow::{Result, ensure};
use clap::Subcommand;
use serde::{Deserialize, Serialize};

use crate::canvas::sign_in;
use crate::operator;
use crate::people::sign_ins::CODE_MINUTES;
use crate::services::Services;
use crate::teams::roster;
use crate::text::{Language, plain, tell};
use crate::tunnel::State;

#[derive(Clone, Subcommand, Serialize, Deserialize)]
pub enum TunnelVerb {
    #[command(about = tell!("cli-tunnel-start"))]
    Start,
    #[command(about = tell!("cli-tunnel-stop"))]
    Stop,
    #[command(about = tell!("cli-tunnel-status"))]
    Status,
}

/// Signs the operator in, and leads to the board of `team`.
pub async fn link(services: &Services, team: Option<&str>) -> Result<String> {
    let (operator, language) = (operator::identity(services).await?, Language::of_system());
    let find = |reader: &_| team.map(|name| roster::find(reader, operator, language, name)).transpose();
    let page = services.store.try_read(find).await?.map(|team| format!("/teams/{}", team.id));
    let link = sign_in::link(services, operator, language, page.as_deref()).await?;
    Ok(format!("{}\n{}", link.url, tell!("canvas-link", minutes = CODE_MINUTES)))
}

pub async fn tunnel(services: &Services, verb: TunnelVerb) -> Result<String> {
    let (tunnel, words) = (&services.canvas.tunnel, |state: &State| plain(&state.describe(Language::of_system())));
    let state = match verb {
        TunnelVerb::Start => tunnel.start().await,
        TunnelVerb::Stop => tunnel.stop(),
        TunnelVerb::Status => tunnel.state().clone(),
    };
    ensure!(state.url().is_some() || !matches!(verb, TunnelVerb::Start), words(&state));
    Ok(words(if state == State::Unkept { &State::Off } else { &state }))
}
