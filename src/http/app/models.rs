//! The operator's routes of models: their keys, their order, their health, and what they have cost.

use axum::Json;
use axum::extract::Path;
use jiff::Timestamp;
use jiff::civil::Date;
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use super::{Answer, Body, DONE, Done, Operator, Parameters, Problem};
use crate::config::Class;
use crate::denial::Denial;
use crate::models::{Status, Usage, outages, spend};
use crate::people;
use crate::store::OwnerId;
use crate::text::{plain, say, shorten, tell};
use crate::workers::wire::Presence;

const USUAL_DAYS: usize = 30;
const MOST_DAYS: usize = 366;

#[derive(Serialize, ToSchema)]
pub struct ProviderKeys {
    name: String,
    host: String,
    /// How many it has.
    keys: usize,
    /// Its key was given here, and outranks those of the settings.
    is_replaced: bool,
}

/// Lists the providers. No route gives a provider's key.
#[utoipa::path(get, path = "/api/operator/providers", responses((status = OK, body = [ProviderKeys])))]
pub async fn providers(operator: Operator) -> Json<Vec<ProviderKeys>> {
    let listed = operator.services().models.providers().map(|provider| {
        let is_replaced = provider.has_replacement();
        let keys = if is_replaced { 1 } else { provider.settings.keys.len() };
        ProviderKeys { name: provider.settings.name.clone(), host: provider.host().to_owned(), keys, is_replaced }
    });
    Json(listed.collect())
}

#[derive(Deserialize, ToSchema)]
pub struct ProviderKey {
    key: String,
}

/// Gives a provider another key, at once. It lasts until that provider's address or keys change in the settings.
#[utoipa::path(put, path = "/api/operator/providers/{name}/key", request_body = ProviderKey, responses((status = NO_CONTENT)))]
pub async fn replace_key(
    operator: Operator,
    Path(name): Path<String>,
    Body(ProviderKey { key }): Body<ProviderKey>,
) -> Done {
    operator.services().models.replace_key(&name, Some(key.trim()), operator.origin.language).await?;
    DONE
}

/// Goes back to the keys of the settings.
#[utoipa::path(delete, path = "/api/operator/providers/{name}/key", responses((status = NO_CONTENT)))]
pub async fn restore_key(operator: Operator, Path(name): Path<String>) -> Done {
    operator.services().models.replace_key(&name, None, operator.origin.language).await?;
    DONE
}

#[derive(Serialize, ToSchema)]
pub struct Routing {
    routes: Vec<ClassRoute>,
    /// The agents and models that a chain can name.
    choices: Vec<String>,
    /// What has been put ahead of every chain.
    #[schema(required)]
    forced: Option<String>,
}

#[derive(Serialize, ToSchema)]
struct ClassRoute {
    class: Class,
    chain: Vec<String>,
    /// It was given here, and outranks the settings.
    is_changed: bool,
}

/// Says in which order each class of message tries the models.
#[utoipa::path(get, path = "/api/operator/routing", responses((status = OK, body = Routing)))]
pub async fn routing(operator: Operator) -> Json<Routing> {
    let models = &operator.services().models;
    let route = |class: Class| ClassRoute {
        class,
        chain: models.chains.of_class(class).iter().map(|member| member.name.clone()).collect(),
        is_changed: models.chains.is_rerouted(class),
    };
    let choices = models.chains.names().map(str::to_owned).collect();
    Json(Routing { routes: Class::ALL.map(route).into(), choices, forced: models.report().forced })
}

#[derive(Deserialize, ToSchema)]
pub struct NewRoute {
    /// An empty one goes back to the settings.
    chain: Vec<String>,
}

/// Changes a class's chain, at once and over restarts.
#[utoipa::path(put, path = "/api/operator/routing/{class}", request_body = NewRoute, responses((status = OK, body = Routing)))]
pub async fn reroute(
    operator: Operator,
    Path(name): Path<String>,
    Body(NewRoute { chain }): Body<NewRoute>,
) -> Answer<Routing> {
    let language = operator.origin.language;
    let class = Class::ALL.into_iter().find(|class| class.name() == name).ok_or_else(|| {
        let known = Class::ALL.map(Class::name).join(", ");
        Denial::Missing(say!(language, "team-one-of", name = shorten(&name, 40), known = known))
    })?;
    operator.services().models.reroute(class, chain, language).await?;
    Ok(routing(operator).await)
}

#[derive(Deserialize, ToSchema)]
pub struct Forcing {
    #[schema(required)]
    name: Option<String>,
}

/// Puts an agent or a model ahead of every chain. With none it undoes that, and forgets every fault.
#[utoipa::path(put, path = "/api/operator/forced", request_body = Forcing, responses((status = OK, body = Routing)))]
pub async fn force(operator: Operator, Body(Forcing { name }): Body<Forcing>) -> Answer<Routing> {
    let models = &operator.services().models;
    match name {
        Some(name) => models.force(models.named(&name, operator.origin.language)?.name).await?,
        None => models.restore().await?,
    }
    Ok(routing(operator).await)
}

#[derive(Serialize, ToSchema)]
pub struct Health {
    models: Vec<ModelHealth>,
    /// Newest first.
    incidents: Vec<Incident>,
    workers: Vec<Presence>,
    /// What keeps every worker away.
    #[schema(required)]
    workers_fault: Option<String>,
}

/// The counts are since the gateway started.
#[derive(Serialize, ToSchema)]
struct ModelHealth {
    model: String,
    provider: String,
    status: Status,
    #[schema(required)]
    fault: Option<String>,
    #[schema(required)]
    last_ok: Option<Timestamp>,
    answers: u64,
    faults: u64,
    #[schema(required)]
    mean_seconds: Option<f64>,
}

#[derive(Serialize, ToSchema)]
struct Incident {
    at: Timestamp,
    text: String,
}

/// Says how each model is, as traffic has shown it. It calls none.
#[utoipa::path(get, path = "/api/operator/health", responses((status = OK, body = Health)))]
pub async fn health(operator: Operator) -> Answer<Health> {
    let (services, language) = (operator.services(), operator.origin.language);
    let models = services.models.report().models.into_values().map(|standing| {
        let (totals, calls) = (standing.totals, standing.totals.answers + standing.totals.faults);
        ModelHealth {
            model: standing.model,
            provider: standing.provider,
            status: standing.status,
            fault: standing.fault.map(|fault| plain(&fault.explain(language))),
            last_ok: standing.last_ok,
            answers: totals.answers,
            faults: totals.faults,
            mean_seconds: (calls > 0).then(|| totals.time.as_secs_f64() / calls as f64),
        }
    });
    let log = services.store.read(outages::log).await?.into_iter().rev();
    let incidents = log.map(|logged| Incident { at: logged.at, text: plain(&logged.incident.describe(language)) });
    Ok(Json(Health {
        models: models.collect(),
        incidents: incidents.collect(),
        workers: services.workers.list(),
        workers_fault: services.workers.trouble(language).map(|fault| plain(&fault)),
    }))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct Period {
    /// Up to today in UTC.
    #[param(minimum = 1, maximum = 366, default = 30)]
    days: Option<usize>,
}

#[derive(Serialize, ToSchema)]
pub struct Spending {
    date: Date,
    /// The payer's name: a person's, a group's, or `Caravan` for its own probes.
    person: String,
    person_id: String,
    model: String,
    usage: Usage,
}

/// Gives what each payer has used of each model on each day, oldest first.
#[utoipa::path(get, path = "/api/operator/spend", params(Period), responses((status = OK, body = [Spending])))]
pub async fn spend(operator: Operator, Parameters(Period { days }): Parameters<Period>) -> Answer<Vec<Spending>> {
    let days = Some(days.unwrap_or(USUAL_DAYS)).filter(|days| (1..=MOST_DAYS).contains(days));
    let days = days.ok_or_else(|| {
        Problem::malformed(tell!("workflow-wants-number", key = "days", least = 1_u64, most = MOST_DAYS))
    })?;
    let read = operator.services().store.read(|reader| {
        let (everyone, mut rows) =
            (people::everyone(reader)?.into_iter().map(|party| (party.id, party.name)), Vec::new());
        for (payer, name) in everyone.chain([(OwnerId::GATEWAY, "Caravan".to_owned())]) {
            for day in spend::days(reader, payer, days)? {
                rows.extend(day.by_model.into_iter().map(|(model, usage)| Spending {
                    date: day.date,
                    person: name.clone(),
                    person_id: payer.to_string(),
                    model,
                    usage,
                }));
            }
        }
        rows.sort_by_key(|row| row.date);
        Ok(rows)
    });
    Ok(Json(read.await?))
}
