//! Who does an operation: the running gateway, or else this process, on the store itself.

use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;

use super::Holder;
use crate::config::{Claim, Config, Home};
use crate::gateway;
use crate::http::control::{self, Control};
use crate::operations::{self, Operation};
use crate::services::Services;
use crate::store::Store;

/// For a run's last commit, and any letter or callback that it sends. The next gateway does what is left.
const CLOSING_TIME: Duration = Duration::from_secs(3);
const GUEST_REST: Duration = Duration::from_millis(50);

pub enum Performer {
    Gateway(Control),
    Us { services: Arc<Services>, address: SocketAddr, _claim: Claim },
}

impl Performer {
    pub async fn find(home: &Home) -> Result<Self> {
        Self::find_with(home, || Config::load(home)).await
    }

    /// `config` is called if no gateway runs.
    pub async fn find_with(home: &Home, config: impl FnOnce() -> Result<Config>) -> Result<Self> {
        if let Some(gateway) = Control::of_child() {
            return Ok(Self::Gateway(gateway));
        }
        let _claim = match super::holder(home).await? {
            Holder::Gateway(gateway) => return Ok(Self::Gateway(gateway)),
            Holder::Us(claim) => claim,
        };
        let (config, store) = (config()?, Store::visit(&home.store_file()).map_err(gateway::store_fault(home))?);
        Ok(Self::Us {
            services: Services::new(home, &config, store, false).await?,
            address: config.http.address,
            _claim,
        })
    }

    pub async fn perform(&self, operation: Operation) -> Result<String> {
        match self {
            Self::Gateway(gateway) => gateway.perform(&operation).await,
            Self::Us { services, address, .. } => operations::perform(services, *address, operation).await,
        }
    }

    /// For long work, during which other commands must reach the store through us.
    pub async fn let_others_in(&self, home: &Home) -> Result<()> {
        match self {
            Self::Gateway(_) => Ok(()),
            Self::Us { services, address, .. } => {
                crate::workers::start(services, operations::teams::perform_under_pass, false);
                control::open(services, *address, None).await?.publish(home)
            }
        }
    }

    /// For an operation that may have set a run going.
    pub async fn see_work_through(&self, home: &Home) -> Result<()> {
        match self {
            Self::Us { services, .. } if services.engine.is_at_work() => {
                self.let_others_in(home).await.and(self.outlast_guests().await)
            }
            _ => Ok(()),
        }
    }

    /// Runs that other commands have started through us end before we do, unless we are told to stop.
    pub async fn outlast_guests(&self) -> Result<()> {
        let Self::Us { services, .. } = self else { return Ok(()) };
        let wait = async {
            let mut is_at_work = services.engine.is_at_work();
            while is_at_work {
                // One more rest after the last, in which its command is answered.
                is_at_work = services.engine.is_at_work();
                tokio::time::sleep(GUEST_REST).await;
            }
        };
        let stop = gateway::stop_signal()?;
        tokio::select! {
            () = wait => Ok(()),
            () = stop => Ok(()),
        }
    }

    pub async fn leave(self, home: &Home) {
        let Self::Us { services, .. } = &self else { return };
        services.work.close();
        let _ = tokio::time::timeout(CLOSING_TIME, services.work.wait()).await;
        let _ = std::fs::remove_file(home.control_file());
        services.close_store().await;
    }
}
