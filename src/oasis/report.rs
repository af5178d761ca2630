//! What people read of a run: its answer, its conclusion and its posts, as Markdown.

use super::course::{Course, Item, MOST_WAVES, Visit};
use super::forum::{self, Post};
use super::plan::Act;
use super::post::Direction;
use crate::runs::{Deed, Outcome, Run, StepId};
use crate::text::say;

impl Course {
    /// The posts since the latest follow-up question.
    pub fn latest_chapter(&self) -> &[Post] {
        &self.forum.posts[self.chapters.last().copied().unwrap_or(0)..]
    }

    /// What the moderator wrote once so many follow-ups had been taken up.
    pub fn verdict<'a>(&self, run: &'a Run, chapter: usize) -> Option<&'a str> {
        let visits = self.visits_of.get(&Item::Verdict)?.iter().map(|&id| &self.visits[id]);
        let steps = visits.filter(|visit| visit.chapter == chapter).map(|visit| visit.steps.start);
        steps
            .filter(|step| run.steps().contains(step))
            .filter_map(|step| run.reply(step))
            .next_back()
            .map(|reply| reply.text.trim())
    }

    /// As the API signs a step's post.
    pub fn author<'a>(&'a self, run: &'a Run, step: StepId) -> &'a str {
        match (self.act(self.visit_of(step)), self.turns[step].agent) {
            (Some(Act::Manual { author, .. }), _) => author,
            (_, agent) => self.agenda.plan.pool.get(agent).map_or(&run.brief.cast[agent].name, |member| &member.author),
        }
    }

    /// As short as is clear.
    pub fn name<'a>(&'a self, run: &'a Run, post: &Post) -> &'a str {
        if post.member.is_some() { &run.agent(post.step).name } else { self.author(run, post.step) }
    }

    /// The end of a run that has nothing left to do. It leads with the result.
    pub fn outcome(&self, run: &Run) -> Outcome {
        let (plan, language) = (&self.agenda.plan, run.brief.language);
        let mut parts = match self.verdict(run, self.chapters.len()) {
            Some(verdict) => vec![verdict.to_owned()],
            None => match self.results()[..] {
                [] if run.failures().next().is_some() => {
                    return Outcome::Abandoned(say!(language, "oasis-nothing-left"));
                }
                [] => vec![say!(language, "no-posts")],
                [only] if !plan.is_discussion => vec![only.content.clone()],
                ref several => several.iter().map(|post| self.show(run, post)).collect(),
            },
        };
        parts.extend((plan.is_discussion && plan.pool.len() > 1).then(|| self.tally(run)));
        parts.splice(..0, self.notes(run));
        Outcome::Answered(parts.join("\n\n"))
    }

    /// As TeamClaw gives it: the verdict, or else every post.
    pub fn conclusion(&self, run: &Run) -> String {
        let signed = |post: &Post| format!("【{}】\n{}", self.author(run, post.step), post.content);
        let mut parts = match self.verdict(run, self.chapters.len()) {
            Some(verdict) => vec![verdict.to_owned()],
            None => self.forum.posts.iter().map(signed).collect(),
        };
        parts.extend(self.notes(run).chain(crate::assistant::caveats(run)).map(|note| crate::text::plain(&note)));
        parts.join("\n\n")
    }

    fn notes(&self, run: &Run) -> impl Iterator<Item = String> {
        let (language, plan) = (run.brief.language, &self.agenda.plan);
        let stranded = Vec::from_iter(self.stranded.iter().map(|&node| plan.name_of(node))).join(", ");
        let left = self.was_loop_left.then(|| say!(language, "oasis-loop-left", limit = MOST_WAVES));
        let is_unheard = !run.steers.is_empty()
            && run
                .replies()
                .all(|(step, _)| run.step(step).deed != Deed::Answer || run.heard_by(step) < run.steers.len());
        left.into_iter()
            .chain(is_unheard.then(|| say!(language, "oasis-unheard")))
            .chain((!stranded.is_empty()).then(|| say!(language, "oasis-stranded", names = stranded)))
    }

    /// The posts that the run led up to: the best of a discussion, or what its last steps made.
    fn results(&self) -> Vec<&Post> {
        if self.agenda.plan.is_discussion {
            return Vec::from_iter(forum::best(self.latest_chapter()));
        }
        let made =
            |visit: &Visit| if self.passes_on(visit) { visit.inputs.clone() } else { self.posts_of(visit).collect() };
        let ids = std::collections::BTreeSet::from_iter(self.ends.iter().flat_map(|&id| made(&self.visits[id])));
        let mut posts: Vec<&Post> = ids.into_iter().map(|id| self.forum.get(id)).collect();
        // A closing note is no result by itself.
        if posts.iter().all(|post| post.member.is_none()) {
            posts.splice(..0, self.forum.posts.iter().rfind(|post| post.member.is_some()));
        }
        posts
    }

    pub fn show(&self, run: &Run, post: &Post) -> String {
        let (language, id, author) = (run.brief.language, post.id, self.name(run, post));
        let (up, down) = (post.count(Direction::Up), post.count(Direction::Down));
        let heading = match self.agenda.plan.is_discussion {
            true => say!(language, "oasis-post", id = id, author = author, up = up, down = down),
            false => say!(language, "oasis-work", id = id, author = author),
        };
        format!("{heading}{}\n{}", post.reply_to.map(|id| format!(" ↩ #{id}")).unwrap_or_default(), post.content)
    }

    /// The count under the verdict. It comes from the votes, so the dissent is named whatever the moderator writes.
    fn tally(&self, run: &Run) -> String {
        let language = run.brief.language;
        let Some(best) = forum::best(self.latest_chapter()).filter(|best| best.count(Direction::Up) > 0) else {
            // Answers to a follow-up are written side by side, so nobody can have voted on them.
            return if self.chapters.is_empty() {
                say!(language, "oasis-no-favourite")
            } else {
                say!(language, "oasis-followed-up")
            };
        };
        let [up, down] = [Direction::Up, Direction::Down].map(|side| best.voters(side, usize::MAX));
        let (author, backers) = (self.name(run, best), names(run, &up));
        let mut lines = vec![say!(language, "oasis-favourite", id = best.id, author = author, backers = backers)];
        let is_silent = |member: &usize| Some(*member) != best.member && !up.contains(member) && !down.contains(member);
        let abstained: Vec<usize> = (0..self.agenda.plan.pool.len()).filter(is_silent).collect();
        lines.extend((!down.is_empty()).then(|| say!(language, "oasis-dissent", names = names(run, &down))));
        lines
            .extend((!abstained.is_empty()).then(|| say!(language, "oasis-abstained", names = names(run, &abstained))));
        lines.extend((lines.len() == 1).then(|| say!(language, "oasis-unanimous")));
        lines.join(" ")
    }
}

pub fn names(run: &Run, members: &[usize]) -> String {
    const MOST_NAMES: usize = 30;
    let names = members.iter().take(MOST_NAMES).map(|&member| run.brief.cast[member].name.as_str());
    let names: Vec<&str> = names.chain((members.len() > MOST_NAMES).then_some("…")).collect();
    if names.is_empty() { "-".to_owned() } else { names.join(", ") }
}
