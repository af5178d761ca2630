//! `caravan canvas`.

use anyhow::Result;

use crate::canvas::sign_in;
use crate::operator;
use crate::people::sign_ins::CODE_MINUTES;
use crate::services::Services;
use crate::text::{Language, tell};

/// Signs the operator in, and leads to `page`.
pub async fn link(services: &Services, page: Option<&str>) -> Result<String> {
    let link = sign_in::link(services, operator::identity(services).await?, Language::of_system(), page).await?;
    Ok(format!("{}\n{}", link.url, tell!("canvas-link", minutes = CODE_MINUTES)))
}
