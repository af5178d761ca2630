//! `POST /v1/chat/completions`. The request's `model` chooses what answers.

use std::sync::Arc;

use axum::body::Body;
use axum::extract::State;
use axum::http::{HeaderMap, StatusCode};
use axum::response::{IntoResponse, Response};
use futures_util::FutureExt;

use super::auth::{self, Claims};
use super::outlet::{Finished, Outlet};
use super::{Api, ApiError};
use crate::config::Class;
use crate::denial::Denial;
use crate::models::{self, Answer, ClientRequest, Job, Message, Order, Reply, Request, Setback, Wish, routing};
use crate::oasis::Workflow;
use crate::oasis::library::Saved;
use crate::pauses;
use crate::runs::{Journal, MOST_RUNS_AT_ONCE, Outcome};
use crate::services::Services;
use crate::sessions::{self, Ended};
use crate::store::OwnerId;
use crate::teams::deploy;
use crate::teams::goal::{self, Aim};
use crate::text::{Language, plain, tell};
use crate::topics::{self, Convening, Prepared, Source};
use crate::{assistant, cards};

/// The names that stand for something of ours, and not for a model.
pub const OWN_MODELS: [(&str, Answerer); 5] = [
    ("auto", Answerer::Routed),
    ("caravan", Answerer::Assistant),
    ("mini-timebot", Answerer::Assistant),
    ("oasis", Answerer::Panel),
    ("team/general", Answerer::Team),
];

const WORKFLOWS: &str = "oasis/";
pub const TEAMS: &str = "team/";

pub fn model_of(saved: &Saved) -> String {
    format!("{WORKFLOWS}{}", saved.name)
}

pub fn workflow_in(model: &str) -> Option<&str> {
    name_after(WORKFLOWS, model)
}

pub fn team_in(model: &str) -> Option<&str> {
    name_after(TEAMS, model)
}

fn name_after<'a>(prefix: &str, model: &'a str) -> Option<&'a str> {
    model.split_at_checked(prefix.len()).filter(|(start, _)| start.eq_ignore_ascii_case(prefix)).map(|(_, name)| name)
}

#[derive(Clone, Copy)]
pub enum Answerer {
    Model,
    Routed,
    Assistant,
    Panel,
    /// One that the caller has saved.
    Workflow,
    Team,
}

struct Asking {
    services: Arc<Services>,
    owner: OwnerId,
    session: Option<String>,
    client: ClientRequest,
    enabled_tools: Option<Vec<String>>,
    outlet: Arc<Outlet>,
}

/// OpenAI's Chat Completions, whole or as a stream.
#[utoipa::path(post, path = "/v1/chat/completions", request_body = Object, responses((status = OK, body = Object)))]
pub async fn create(State(api): State<Arc<Api>>, headers: HeaderMap, body: Body) -> Response {
    let response = answer(&api, &headers, body).await.into_response();
    api.responses.count(response.status());
    response
}

async fn answer(api: &Api, headers: &HeaderMap, body: Body) -> Result<Response, ApiError> {
    let (services, bearer) = (&api.services, auth::bearer(headers));
    let parsed = ClientRequest::parse(&super::read(body).await?).and_then(|mut client| {
        let claims = Claims { user: client.field("user")?, password: client.take("password")? };
        let enabled_tools = client.take("enabled_tools")?;
        Ok((claims, client.take::<String>("session_id")?, client.field::<String>("model")?, enabled_tools, client))
    });
    let no_claims = Claims::default();
    let caller =
        api.doorman.identify(services, bearer, parsed.as_ref().map_or(&no_claims, |(claims, ..)| claims)).await?;
    let (_, session, model, enabled_tools, client) = parsed.map_err(ApiError::bad_request)?;
    let session = caller.session.or(session);
    session.as_deref().map_or(Ok(()), auth::check_session)?;
    // TeamClaw's clients may name none.
    let model = model.unwrap_or_else(|| "mini-timebot".to_owned());
    let answerer = find(services, &model)?;
    let outlet = Outlet::new(&client, model.clone());
    let asking = Asking {
        services: Arc::clone(services),
        owner: caller.owner,
        session,
        client,
        enabled_tools,
        outlet: Arc::clone(&outlet),
    };
    let work = match answerer {
        Answerer::Model => asking.relay(Some(model)).boxed(),
        Answerer::Routed => asking.relay(None).boxed(),
        Answerer::Assistant => asking.converse().boxed(),
        Answerer::Panel => asking.convene(Source::Picked).boxed(),
        Answerer::Workflow => asking.convene(Source::Saved(workflow_in(&model).unwrap_or_default().to_owned())).boxed(),
        Answerer::Team => asking.delegate(team_in(&model).unwrap_or_default().to_owned()).boxed(),
    };
    outlet.respond(work).await
}

pub fn find(services: &Services, name: &str) -> Result<Answerer, ApiError> {
    let (chains, own) =
        (&services.models.chains, OWN_MODELS.into_iter().find(|(known, _)| known.eq_ignore_ascii_case(name)));
    own.map(|(_, answerer)| answerer)
        .or_else(|| chains.model(name).map(|_| Answerer::Model))
        .or(workflow_in(name).map(|_| Answerer::Workflow))
        .or(team_in(name).map(|_| Answerer::Team))
        .ok_or_else(|| {
            let known =
                OWN_MODELS.iter().map(|(name, _)| *name).chain(chains.shared_labels()).collect::<Vec<_>>().join(", ");
            let successor =
                models::retired(name, Language::of_system()).map(|advice| plain(&advice) + " ").unwrap_or_default();
            let name = crate::text::shorten(name, 100);
            ApiError::new(
                StatusCode::NOT_FOUND,
                "model_not_found",
                successor + &tell!("model-not-here", name = name, known = known),
            )
        })
}

impl Asking {
    async fn relay(self, model: Option<String>) -> Result<Finished, ApiError> {
        let models = &self.services.models;
        let class = match model.as_deref().and_then(|name| models.chains.model(name)) {
            Some(id) => models.chains.class_of(id),
            None => self
                .client
                .request()
                .map_or(Class::Chat, |request| routing::classify_all(sessions::said(&request.messages)).class),
        };
        let (order, _in_flight) = (Order::alone(self.owner, "relay"), self.services.engine.in_flight.token());
        match models
            .complete(&order, Job::Relay(&self.client), &Wish { class, model, ..Wish::default() }, &*self.outlet)
            .await
        {
            (Ok(answer), usage) => Ok(Finished { answer, usage }),
            (Err(Setback::Failure(failure)), _) => Err((&failure).into()),
            (Err(Setback::Cap(cap)), _) => Err(self.refuse(cap).await),
        }
    }

    async fn converse(self) -> Result<Finished, ApiError> {
        let listener = Arc::clone(&self.outlet);
        let ended = sessions::converse(
            &self.services,
            self.owner,
            self.session.as_deref(),
            self.request()?,
            self.enabled_tools.clone(),
            listener,
        )
        .await?;
        let last = ended.as_ref().and_then(|(run, _)| run.replies().last()).map(|(_, reply)| reply.clone());
        self.conclude(ended, last.unwrap_or_default()).await
    }

    /// All that the caller has said since the last answer.
    fn goal(&self) -> Result<String, ApiError> {
        let latest = self.request()?.messages.rsplit(|message| matches!(message, Message::Assistant(_))).next();
        let goal = sessions::said(latest.unwrap_or_default()).collect::<Vec<_>>().join("\n\n");
        if goal.trim().is_empty() { Err(ApiError::bad_request(tell!("api-no-question"))) } else { Ok(goal) }
    }

    async fn convene(self, source: Source) -> Result<Finished, ApiError> {
        let (services, goal) = (&self.services, self.goal()?);
        let (id, brief) = sessions::prepare(services, self.owner, self.session.as_deref()).await?;
        cards::check_room(services, self.owner, brief.language, MOST_RUNS_AT_ONCE)?;
        let Prepared { brief, agenda, .. } = self.prepare(source, &goal).await?;
        self.outlet.keep_alive();
        let journal = Journal::begin(self.owner, id, brief);
        self.report(sessions::attend(services, journal, Workflow::new(services, id, agenda)).await).await
    }

    async fn delegate(self, name: String) -> Result<Finished, ApiError> {
        let (services, goal) = (&self.services, self.goal()?);
        let origin =
            services.store.read(|reader| sessions::origin(reader, self.owner, self.session.as_deref())).await?;
        let aim = Aim { enabled_tools: self.enabled_tools.clone(), ..Aim::new(origin.clone(), &goal) };
        let team = services.store.try_write(move |tx| deploy::named(tx, &origin, &name)).await?;
        let id = goal::start(services, team, aim).await?;
        let _stop = sessions::StopOnDrop(services.engine.find(id));
        self.outlet.keep_alive();
        let run = cards::rest(services, self.owner, id).await?.map(|journal| journal.run().clone());
        match run.and_then(|run| run.outcome.clone().map(|outcome| (run, outcome))) {
            Some((run, Outcome::Waiting)) => {
                let questions = Outcome::Answered(goal::standing(&run));
                self.conclude(Some((run, questions)), Reply::default()).await
            }
            ended => self.report(ended).await,
        }
    }

    async fn report(&self, ended: Option<Ended>) -> Result<Finished, ApiError> {
        let with_caveats = |(run, outcome): Ended| match outcome {
            Outcome::Answered(_) => {
                let text = assistant::conclusion(&run, &outcome);
                (run, Outcome::Answered(text))
            }
            _ => (run, outcome),
        };
        self.conclude(ended.map(with_caveats), Reply::default()).await
    }

    async fn prepare(&self, source: Source, question: &str) -> Result<Prepared, ApiError> {
        let services = &self.services;
        let read = services.store.try_read(|reader| {
            let origin = sessions::origin(reader, self.owner, self.session.as_deref())?;
            topics::prepare(
                reader,
                services,
                &Convening {
                    enabled_tools: self.enabled_tools.clone(),
                    ..Convening::new(origin, source.clone(), question)
                },
            )
        });
        let prepared = read.await?;
        if prepared.agenda.plan.has_gate() {
            return Err(ApiError::bad_request(tell!("api-has-gate")));
        }
        topics::check_reach(services, &prepared).await?;
        Ok(prepared)
    }

    fn request(&self) -> Result<&Request, ApiError> {
        let request = self.client.request().map_err(ApiError::bad_request)?;
        let has_question = request.messages.last().is_some_and(|last| !matches!(last, Message::Assistant(_)));
        if has_question { Ok(request) } else { Err(ApiError::bad_request(tell!("api-no-question"))) }
    }

    /// `last` has whatever the answer holds besides text.
    async fn conclude(&self, ended: Option<Ended>, last: Reply) -> Result<Finished, ApiError> {
        match ended {
            Some((run, Outcome::Answered(text))) => {
                Ok(Finished { answer: Answer::Read(Reply { text, ..last }), usage: run.usage })
            }
            Some((_, Outcome::Failed(failure))) => Err((&failure).into()),
            Some((_, Outcome::Paused(cap))) => Err(self.refuse(cap).await),
            Some((_, Outcome::Abandoned(why))) => Err(Denial::Invalid(why).into()),
            _ => Err(ApiError::new(StatusCode::CONFLICT, "cancelled", tell!("stopped"))),
        }
    }

    async fn refuse(&self, cap: models::spend::Cap) -> ApiError {
        pauses::note_refusal(&self.services, self.owner, cap).await.map_or_else(ApiError::from, |()| cap.into())
    }
}
