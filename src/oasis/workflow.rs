//! The policy of one run of a plan.

use std::sync::Arc;
use std::time::Duration;

use caravan_bots::markdown::escape;
use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use parking_lot::{Mutex, MutexGuard};
use tokio::sync::watch;

use super::course::{Course, Item};
use super::plan::{Agenda, Endpoint, Kind, Member};
use super::topic;
use super::turns::Writer;
use crate::assistant::{self, Asking};
use crate::config::{IN_WORKFLOW, OPENCLAW};
use crate::models::{Outsider, Request, Wish};
use crate::route::Origin;
use crate::runs::{Next, Offer, Outcome, Playbook, Policy, Run, RunId, Seat, StepId};
use crate::services::Services;
use crate::sessions;
use crate::store::{self, Rider};
use crate::text::{say, shorten};
use crate::tools::Scope;
use crate::workers::wire::JobId;

const PATIENCE_WITH_OUTSIDERS: Duration = Duration::from_secs(120);
/// Of the work that a gate's question quotes.
const LONGEST_EXCERPT: usize = 3000;

pub struct Workflow {
    pub agenda: Arc<Agenda>,
    services: Arc<Services>,
    run: RunId,
    /// It only saves folding the whole log at each step.
    course: Mutex<Course>,
}

impl Workflow {
    pub fn new(services: &Arc<Services>, run: RunId, agenda: Arc<Agenda>) -> Arc<Self> {
        let course = Mutex::new(Course::new(Arc::clone(&agenda)));
        Arc::new(Self { agenda, services: Arc::clone(services), run, course })
    }

    pub(super) fn course(&self, run: &Run) -> MutexGuard<'_, Course> {
        let mut course = self.course.lock();
        course.read(run);
        course
    }

    fn member(&self, run: &Run, step: StepId) -> Option<&Member> {
        self.agenda.plan.pool.get(run.step(step).agent)
    }

    fn label(&self, run: &Run, step: StepId) -> Option<String> {
        self.course(run).part(step)?.on.clone()
    }

    /// OpenClaw's key is not kept with the run, and goes to OpenClaw alone.
    fn outsider(&self, Endpoint { url, key, model, headers }: &Endpoint, own_model: Option<String>) -> Outsider {
        let openclaw = Some(&self.services.openclaw).filter(|openclaw| openclaw.is_at(url));
        Outsider {
            name: if openclaw.is_some() && key.is_none() { OPENCLAW } else { IN_WORKFLOW },
            url: url.clone(),
            key: key.clone().or_else(|| openclaw?.key.clone()),
            headers: headers.clone().into_iter().collect(),
            model: own_model.or_else(|| model.clone()),
            may_be_private: self.agenda.may_be_private || openclaw.is_some(),
        }
    }
}

impl Policy for Workflow {
    fn next(&self, run: &Run) -> Option<Next> {
        let mut course = self.course(run);
        course.next(run).or_else(|| run.ready().is_empty().then(|| Next::End(course.outcome(run))))
    }

    fn request(&self, run: &Run, step: StepId) -> Request {
        Writer { prompts: &self.services.prompts, course: &self.course(run), run }.request(step)
    }

    fn wish(&self, run: &Run, step: StepId) -> Wish {
        let (wish, own) = (run.wish_of(step), self.course(run).part(step).and_then(|part| part.model.clone()));
        if let Some(label) = self.label(run, step) {
            let posting = self.services.workers.posting(&label, JobId::of(self.run, run, step));
            return Wish { model: own, remote: Some(posting), ..wish };
        }
        match self.member(run, step).map(|member| &member.kind) {
            Some(Kind::External { endpoint, .. }) => {
                Wish { outsider: Some(Arc::new(self.outsider(endpoint, own))), ..wish }
            }
            Some(Kind::Provider { model, .. }) => Wish { model: own.or_else(|| Some(model.clone())), ..wish },
            _ => Wish { model: own.or(wish.model.clone()), ..wish },
        }
    }

    fn seat(&self, run: &Run, step: StepId) -> Option<BoxFuture<'static, store::Result<Arc<dyn Seat>>>> {
        let conversation = sessions::conversation(self.member(run, step)?.session()?);
        let asking = Asking {
            origin: Origin { conversation, ..self.agenda.origin.unprompted() },
            scope: Scope { enabled: self.agenda.enabled_tools.clone(), is_background: true },
            request: Request::default(),
            remembers: true,
            replaces: None,
            verdict: None,
        };
        // With no agent's persona of its own, since the step brings one.
        let brief = run.brief.of_turn(Wish { agent: Some(super::KIND.to_owned()), ..self.wish(run, step) });
        Some(assistant::take_seat(Arc::clone(&self.services), self.run, brief, asking).boxed())
    }

    fn outlook(&self) -> Option<watch::Receiver<()>> {
        self.services.workers.changes()
    }

    fn patience(&self, run: &Run, step: StepId) -> Option<Duration> {
        match self.member(run, step).filter(|_| self.agenda.plan.is_discussion)?.kind {
            Kind::Temp { .. } => None,
            Kind::Oasis { .. } | Kind::Own { .. } | Kind::Provider { .. } => self.agenda.bot_timeout,
            Kind::External { .. } => self.agenda.bot_timeout.or(Some(PATIENCE_WITH_OUTSIDERS)),
        }
    }
}

impl Playbook for Workflow {
    fn emblem(&self) -> &'static str {
        "🏝"
    }

    fn phase(&self, run: &Run) -> String {
        let labels = run.ready().iter().filter_map(|&step| self.label(run, step));
        if let Some(waiting) = self.services.workers.waiting_for(labels, run.brief.language) {
            return waiting;
        }
        let (course, language) = (self.course(run), run.brief.language);
        let (at, most) = course.progress();
        match course.visits.last().map(|visit| visit.item) {
            Some(Item::Verdict) => say!(language, "oasis-concluding"),
            Some(Item::FollowUp) => say!(language, "oasis-following-up"),
            _ if self.agenda.plan.repeats => {
                say!(language, "oasis-round", round = u64::from(at), most = u64::from(most))
            }
            _ => say!(language, "oasis-step", step = u64::from(at), most = u64::from(most)),
        }
    }

    fn posts(&self, run: &Run) -> Vec<String> {
        let course = self.course(run);
        course.forum.posts.iter().map(|post| course.show(run, post)).collect()
    }

    fn question(&self, run: &Run, gate: StepId) -> String {
        let course = self.course(run);
        let work =
            Vec::from_iter(course.visit_of(gate).inputs.iter().map(|&id| course.show(run, course.forum.get(id))));
        format!("{}\n\n{}", escape(&run.step(gate).task), shorten(&work.join("\n\n"), LONGEST_EXCERPT))
            .trim()
            .to_owned()
    }

    fn offers(&self, run: &Run) -> Vec<Offer> {
        let Agenda { plan, is_picked, follow_ups, .. } = &*self.agenda;
        let is_answered = matches!(run.outcome, Some(Outcome::Answered(_)));
        let offers = [
            (Offer::Mend, run.obstacles().next().is_some()),
            (Offer::FollowUp, is_answered),
            (Offer::Rerun, is_answered || matches!(run.outcome, Some(Outcome::Failed(_) | Outcome::Abandoned(_)))),
            (
                if plan.is_discussion { Offer::Execute } else { Offer::Discuss },
                *is_picked && follow_ups.is_empty() && !matches!(run.outcome, Some(Outcome::Paused(_))),
            ),
        ];
        offers.into_iter().filter(|(_, is_open)| *is_open).map(|(offer, _)| offer).collect()
    }

    fn closing(&self, run: &Run) -> Option<Rider> {
        let (services, owner, id) = (Arc::clone(&self.services), self.agenda.origin.owner, self.run);
        let (standing, conclusion) = (self.standing(run), self.conclusion(run));
        let result = run.outcome.as_ref().map(|outcome| assistant::without_hint(run, outcome)).unwrap_or_default();
        Some(Arc::new(move |tx| topic::close(tx, &services, owner, id, standing, conclusion.as_deref(), &result)))
    }
}
