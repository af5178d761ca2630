//! What the CLI can ask of a gateway, or do by itself when none runs. Each returns the text to print.

pub mod canvas;
pub mod oasis;
pub mod teams;
pub mod upkeep;

use std::net::SocketAddr;
use std::sync::Arc;

use anyhow::{Context, Result, bail, ensure};
use clap::Subcommand;
use serde::{Deserialize, Serialize};
use tokio_util::task::TaskTracker;

use crate::cost::{self, Statement};
use crate::import::records::Consignment;
use crate::models::{Report, outages};
use crate::pauses;
use crate::people::{self, Party, credentials};
use crate::services::Services;
use crate::store::{OwnerId, Tx};
use crate::teams::verbs::{CostVerb, Request};
use crate::text::{Language, one_line, plain, tell};
use crate::{openclaw, operator};

#[derive(Clone, Subcommand, Serialize, Deserialize)]
pub enum Operation {
    #[command(about = tell!("cli-failover"), subcommand)]
    Failover(Failover),
    #[command(about = tell!("cli-cost"))]
    Cost {
        #[command(subcommand)]
        of_team: Option<CostVerb>,
        #[arg(help = tell!("cli-person"))]
        person: Option<String>,
        #[arg(long, help = tell!("cli-days"), default_value_t = cost::USUAL_DAYS as u16, value_parser = clap::value_parser!(u16).range(1..=366))]
        days: u16,
        #[arg(long, help = tell!("cli-raise"), requires = "person")]
        raise: bool,
        #[arg(long, global = true, help = tell!("cli-json"))]
        json: bool,
    },
    #[command(about = tell!("cli-add-user"))]
    AddUser {
        name: String,
        #[arg(help = tell!("cli-password"))]
        password: Option<String>,
    },
    #[command(about = tell!("cli-key"), subcommand)]
    Key(KeyOperation),
    #[command(about = tell!("cli-connect"), subcommand)]
    Connect(Client),
    #[command(about = tell!("cli-canvas"))]
    Canvas {
        #[arg(help = tell!("cli-canvas-team"))]
        team: Option<String>,
    },
    #[command(about = tell!("cli-tunnel"), subcommand)]
    Tunnel(canvas::TunnelVerb),
    #[command(about = tell!("cli-oasis"), subcommand)]
    Oasis(oasis::Verb),
    #[command(flatten)]
    Upkeep(upkeep::Verb),
    #[command(skip)]
    Team(Box<Request>),
    #[command(skip)]
    Import(Box<Consignment>),
}

#[derive(Clone, Subcommand, Serialize, Deserialize)]
pub enum Failover {
    #[command(about = tell!("cli-failover-status"))]
    Status {
        #[arg(long, help = tell!("cli-json"))]
        json: bool,
    },
    #[command(about = tell!("cli-failover-once"))]
    Once {
        #[arg(long, help = tell!("cli-json"))]
        json: bool,
    },
    #[command(about = tell!("cli-failover-to"))]
    To { name: String },
    #[command(about = tell!("cli-failover-restore"))]
    Restore,
    #[command(about = tell!("cli-failover-log"))]
    Log,
}

#[derive(Clone, Subcommand, Serialize, Deserialize)]
pub enum KeyOperation {
    #[command(about = tell!("cli-key-new"))]
    New {
        #[arg(help = tell!("cli-person"))]
        person: String,
        #[arg(long, default_value = "")]
        label: String,
    },
    #[command(about = tell!("cli-key-list"))]
    List,
    #[command(about = tell!("cli-key-revoke"))]
    Revoke { id: String },
}

#[derive(Clone, Subcommand, Serialize, Deserialize)]
pub enum Client {
    #[command(about = tell!("cli-connect-openclaw"))]
    Openclaw,
}

/// `address` is where the endpoint listens.
pub async fn perform(services: &Arc<Services>, address: SocketAddr, operation: Operation) -> Result<String> {
    // A stop waits for these as for a model call, since no later start takes them up again.
    let calls = matches!(operation, Operation::Upkeep(_) | Operation::Import(_)).then_some(&services.engine.in_flight);
    let _in_flight = calls.map(TaskTracker::token);
    ensure!(!calls.is_some_and(TaskTracker::is_closed), tell!("gateway-stopping"));
    match operation {
        Operation::Failover(operation) => failover(services, operation).await,
        Operation::Cost { person, days, raise, json, .. } => cost(services, person, days.into(), raise, json).await,
        Operation::AddUser { name, password } => add_user(services, name, password.unwrap_or_default()).await,
        Operation::Oasis(verb) => Box::pin(oasis::perform(services, verb)).await,
        Operation::Team(request) => Box::pin(teams::perform(services, *request, None)).await,
        Operation::Import(consignment) => Ok(serde_json::to_string(&consignment.store(services).await?)?),
        Operation::Canvas { team } => canvas::link(services, team.as_deref()).await,
        Operation::Tunnel(verb) => canvas::tunnel(services, verb).await,
        Operation::Upkeep(verb) => Box::pin(upkeep::perform(services, verb)).await,
        Operation::Key(operation) => key(services, operation).await,
        Operation::Connect(Client::Openclaw) => {
            let key = new_key(services, operator::identity(services).await?, "OpenClaw".to_owned()).await?;
            Ok(openclaw::provider_block(&services.models.chains, address, key)?)
        }
    }
}

async fn failover(services: &Services, operation: Failover) -> Result<String> {
    let (models, mut as_json) = (&services.models, false);
    match operation {
        Failover::Status { json } => as_json = json,
        Failover::Once { json } => {
            models.probe_all().await;
            as_json = json;
        }
        Failover::To { name } => models.force(models.named(&name, Language::of_system())?.name).await?,
        Failover::Restore => models.restore().await?,
        Failover::Log => {
            // A write, so that it follows the entries that are on their way to the disk.
            let log = services.store.write(|tx| outages::log(tx)).await?;
            let line = |logged: &outages::Logged| {
                format!(
                    "{} {}",
                    logged.at.strftime("%F %TZ"),
                    one_line(&plain(&logged.incident.describe(Language::of_system())))
                )
            };
            return Ok(if log.is_empty() {
                tell!("failover-no-log")
            } else {
                log.iter().map(line).collect::<Vec<_>>().join("\n")
            });
        }
    }
    let report = models.report();
    Ok(if as_json { serde_json::to_string_pretty(&report)? } else { describe(&report) })
}

fn describe(report: &Report) -> String {
    let mut lines = vec![match (&report.forced, &report.telegram_active_agent) {
        (Some(name), _) => tell!("failover-forced", to = name),
        (None, Some(name)) => tell!("failover-active", name = name),
        (None, None) => tell!("failover-exhausted"),
    }];
    let agents = report.agents.iter().filter(|(name, _)| !report.models.contains_key(*name));
    let rows: Vec<_> = agents.chain(&report.models).collect();
    let width = rows.iter().map(|(name, _)| name.chars().count()).max().unwrap_or_default();
    for (name, standing) in rows {
        let cause = standing.fault.as_ref().map(|fault| plain(&fault.explain(Language::of_system())));
        let note = if *name == standing.model { cause.unwrap_or_default() } else { standing.model.clone() };
        let status = format!("{:?}", standing.status).to_lowercase();
        lines.push(format!("{name:width$}  {status:8}  {note}").trim_end().to_owned());
    }
    lines.join("\n")
}

async fn find_person(services: &Services, name: &str) -> Result<Party> {
    if name == "operator" {
        let id = operator::identity(services).await?;
        return services
            .store
            .read(|reader| people::get(reader, id))
            .await?
            .context(tell!("person-unknown", name = name));
    }
    let mut found = services.store.read(|reader| people::called(reader, name)).await?;
    let ids =
        found.iter().flat_map(|party| &party.aliases).map(|alias| alias.id.as_str()).collect::<Vec<_>>().join(", ");
    ensure!(found.len() < 2, tell!("person-ambiguous", name = name, ids = ids));
    found.pop().with_context(|| tell!("person-unknown", name = name))
}

async fn cost(
    services: &Arc<Services>,
    person: Option<String>,
    days: usize,
    raise: bool,
    json: bool,
) -> Result<String> {
    let payer = match person {
        Some(name) => Some(find_person(services, &name).await?.id),
        None => None,
    };
    let shared = Arc::clone(services);
    let read = move |tx: &mut Tx| match payer {
        Some(payer) if raise => {
            pauses::raise_today(tx, &shared, payer).and_then(|()| Ok(vec![Statement::of(tx, payer, days)?]))
        }
        Some(payer) => Ok(vec![Statement::of(tx, payer, days)?]),
        None => cost::everyone(tx, days),
    };
    let (statements, language) = (services.store.write(read).await?, Language::of_system());
    if json {
        return Ok(serde_json::to_string_pretty(&statements)?);
    }
    let each = statements.iter().map(|each| {
        format!("== {}\n{}", each.name.escape_debug(), plain(&each.describe(&services.models.ledger, language)))
    });
    let totals = payer.is_none().then(|| plain(&cost::totals(&statements, language)));
    Ok(totals.into_iter().chain(each).collect::<Vec<_>>().join("\n\n"))
}

async fn add_user(services: &Services, name: String, password: String) -> Result<String> {
    ensure!(credentials::is_user_name(&name), tell!("user-name"));
    ensure!(!password.is_empty() && password.trim() == password, tell!("user-password"));
    let (hash, user) =
        (tokio::task::spawn_blocking(move || credentials::hash_password(&password)).await??, name.clone());
    let had_one = services.store.write(move |tx| credentials::set_password(tx, &user, &hash)).await?;
    Ok(if had_one { tell!("user-reset", name = name) } else { tell!("user-added", name = name) })
}

async fn key(services: &Services, operation: KeyOperation) -> Result<String> {
    match operation {
        KeyOperation::New { person, label } => {
            let holder = find_person(services, &person).await?;
            ensure!(services.bots.serves(&holder) && !holder.is_group(), tell!("person-not-served", name = person));
            new_key(services, holder.id, one_line(&label)).await
        }
        KeyOperation::List => {
            let lines = services.store.read(|reader| {
                let line = |key: credentials::Key| {
                    let name = people::get(reader, key.owner)?.map(|person| person.name).unwrap_or_default();
                    Ok(format!("{}  {}  {}  {}", key.id, key.created_at.strftime("%F"), name.escape_debug(), key.label)
                        .trim_end()
                        .to_owned())
                };
                credentials::keys(reader)?.into_iter().map(line).collect::<crate::store::Result<Vec<_>>>()
            });
            Ok(Some(lines.await?.join("\n")).filter(|lines| !lines.is_empty()).unwrap_or_else(|| tell!("keys-none")))
        }
        KeyOperation::Revoke { id } => {
            let wanted = id.trim().to_lowercase();
            ensure!(services.store.write(move |tx| credentials::revoke(tx, &wanted)).await?, tell!("key-unknown"));
            Ok(tell!("key-revoked", id = id))
        }
    }
}

pub async fn new_key(services: &Services, owner: OwnerId, label: String) -> Result<String> {
    let (secret, keys) =
        (credentials::random_secret(credentials::KEY_PREFIX)?, services.store.read(credentials::keys).await?);
    if keys.iter().filter(|key| key.owner == owner).count() >= credentials::MOST_KEYS {
        bail!(tell!("keys-too-many", limit = credentials::MOST_KEYS));
    }
    Ok(services.store.write(move |tx| credentials::add_key(tx, owner, &secret, &label).map(|_| secret.clone())).await?)
}
