//! What each step's model is told. An expert's later turns only add to its earlier ones, so vendors' caches serve those.

use std::collections::{BTreeSet, HashSet};

use super::course::{Course, Item, Visit};
use super::forum::{self, Post};
use super::plan::{Kind, Member, Shape};
use super::post::Direction;
use crate::agent::{Prompts, prompt};
use crate::models::{Message, Options, Request};
use crate::runs::{Run, StepId};

const POSTS_FOR_THE_VERDICT: usize = 5;
const MOST_LAST_WORDS: usize = 20;
const VERDICT_TEMPERATURE: f64 = 0.3;

pub struct Writer<'a> {
    pub prompts: &'a Prompts,
    pub course: &'a Course,
    pub run: &'a Run,
}

impl Writer<'_> {
    pub fn request(&self, step: StepId) -> Request {
        let (prompts, plan) = (self.prompts, &self.course.agenda.plan);
        let (system, messages, usual_temperature) = match plan.pool.get(self.course.turns[step].agent) {
            Some(member) if member.remembers() => (String::new(), self.news_for(member, step), None),
            Some(member) => (self.role(member, step), self.conversation(step), member.temperature),
            None if plan.is_discussion => {
                (prompt!(prompts, "oasis/moderator"), self.summing_up(step), Some(VERDICT_TEMPERATURE))
            }
            None => (prompt!(prompts, "oasis/spokesperson"), self.summing_up(step), None),
        };
        let system = prompts.with_rules(system, &self.run.brief.rules).trim_start().to_owned();
        Request { system, messages, options: Options { usual_temperature, ..Options::default() }, ..Request::default() }
    }

    fn role(&self, member: &Member, step: StepId) -> String {
        let (prompts, plan, name) = (self.prompts, &self.course.agenda.plan, &self.run.agent(step).name);
        let persona = plan.personas.get(&member.tag).map_or("", String::as_str);
        let (who, format) = match plan.is_discussion {
            true => (
                prompt!(prompts, "oasis/expert", name = name, persona = persona),
                prompt!(prompts, "oasis/post-format"),
            ),
            false => (
                prompt!(prompts, "oasis/worker", name = name, persona = persona),
                prompt!(prompts, "oasis/work-format"),
            ),
        };
        if matches!(member.kind, Kind::Own { .. }) { format } else { format!("{}\n\n{format}", who.trim_end()) }
    }

    /// An expert's whole side of the run, back to the posts that are no longer shown.
    fn conversation(&self, step: StepId) -> Vec<Message> {
        let (course, hidden) = (self.course, self.course.visit_of(step).hidden);
        let earlier =
            |&turn: &StepId| course.turns[turn].previous.filter(|&before| course.visit_of(before).seen >= hidden);
        let turns: Vec<StepId> = std::iter::successors(Some(step), earlier).collect();
        let (mut messages, mut before, mut shown) = (Vec::new(), None, HashSet::new());
        for &turn in turns.iter().rev() {
            messages.extend(self.turn(turn, before.replace(turn), hidden, &mut shown));
            messages.extend(self.run.reply(turn).filter(|_| turn != step).map(|reply| Message::assistant(&reply.text)));
        }
        messages
    }

    /// For an expert that keeps its earlier turns itself.
    fn news_for(&self, member: &Member, step: StepId) -> Vec<Message> {
        let (before, hidden) = (self.course.turns[step].previous, self.course.visit_of(step).hidden);
        let mut shown =
            HashSet::from_iter(before.iter().flat_map(|&before| self.course.visit_of(before).inputs.iter().copied()));
        let role = before.is_none().then(|| Message::User(self.role(member, step)));
        // What an endpoint made of a call that was cut off is not known, and a rerun finds the discarded turns still there.
        let was_cut = member.session().is_none() && self.run.cut(step).is_some();
        let is_redone = self.course.agenda.is_rerun && self.course.visit_of(step).chapter == 0;
        let again = (was_cut || is_redone).then(|| Message::User(prompt!(self.prompts, "oasis/again")));
        role.into_iter().chain(again).chain(self.turn(step, before, hidden, &mut shown)).collect()
    }

    /// What is new to an expert since its turn `before`. `shown` has the posts that it knows.
    fn turn(&self, step: StepId, before: Option<StepId>, hidden: usize, shown: &mut HashSet<usize>) -> Vec<Message> {
        let (prompts, course, visit) = (self.prompts, self.course, self.course.visit_of(step));
        let (plan, earlier) = (&course.agenda.plan, before.map(|before| course.visit_of(before)));
        let mut parts = self.questions(earlier.map(|earlier| earlier.chapter), visit);
        let (known, sees_all) =
            (earlier.map_or(0, |earlier| earlier.seen), plan.is_discussion || plan.shape != Shape::Graph);
        if sees_all && hidden > known {
            parts.push(prompt!(prompts, "oasis/left-out", count = hidden - known));
        }
        shown.extend(before.and_then(|before| course.turns[before].post));
        let fresh = &course.forum.posts[known.max(hidden)..visit.seen];
        let mut ids =
            BTreeSet::from_iter(fresh.iter().filter(|post| sees_all || post.member.is_none()).map(|post| post.id));
        ids.extend(visit.inputs.iter().filter(|&&id| !sees_all || id > known));
        ids.retain(|&id| shown.insert(id));
        let voted_on = BTreeSet::from_iter(fresh.iter().flat_map(|post| &post.cast).map(|(id, _)| *id));
        let votes = voted_on.into_iter().map(|id| self.votes(course.forum.get(id), visit.seen));
        let lines: Vec<String> = ids.iter().map(|&id| self.post(course.forum.get(id))).chain(votes).collect();
        parts.extend((!lines.is_empty()).then(|| prompt!(prompts, "oasis/posts", posts = lines.join("\n\n"))));
        let task = course.part(step).map(|part| &part.instruction).filter(|task| !task.is_empty());
        parts.extend(
            task.map(|task| prompt!(prompts, "oasis/task", task = task)).into_iter().chain(self.choices(visit)),
        );
        parts.extend(match plan.is_discussion {
            true if visit.seen == 0 => Some(prompt!(prompts, "oasis/open")),
            true => Some(prompt!(prompts, "oasis/reply")),
            false => task.is_none().then(|| prompt!(prompts, "oasis/work")),
        });
        let heard = self.run.heard_by(step);
        let steers = &self.run.steers[before.map_or(0, |before| self.run.heard_by(before)).min(heard)..heard];
        [Message::User(parts.join("\n\n"))].into_iter().chain(prompts.steers(steers)).collect()
    }

    /// The question, unless it is `known` up to some chapter, and the follow-ups since.
    fn questions(&self, known: Option<usize>, visit: &Visit) -> Vec<String> {
        let (prompts, agenda) = (self.prompts, &self.course.agenda);
        let mut parts =
            Vec::from_iter(known.is_none().then(|| prompt!(prompts, "oasis/question", question = agenda.question)));
        for (chapter, question) in agenda.follow_ups.iter().enumerate().take(visit.chapter).skip(known.unwrap_or(0)) {
            let verdict = self.course.verdict(self.run, chapter);
            parts.extend(verdict.map(|text| prompt!(prompts, "oasis/earlier-result", text = text)));
            parts.push(prompt!(prompts, "oasis/follow-up", question = question));
        }
        parts
    }

    fn choices(&self, visit: &Visit) -> Option<String> {
        let (plan, Item::Node(node)) = (&self.course.agenda.plan, visit.item) else { return None };
        let lines = plan.nodes[node].choices.iter().map(|(number, target)| match *target {
            Some(target) => {
                format!("{number}. {} ({})", plan.name_of(target), plan.summary(target, self.run.brief.language))
            }
            None => format!("{number}. {}", prompt!(self.prompts, "oasis/no-step")),
        });
        let choices = Some(Vec::from_iter(lines).join("\n")).filter(|choices| !choices.is_empty())?;
        Some(prompt!(self.prompts, "oasis/choose", choices = choices))
    }

    /// Of a discussion, the best posts, and each expert's last word so that no dissent is left out.
    fn summing_up(&self, step: StepId) -> Vec<Message> {
        let (prompts, course, visit) = (self.prompts, self.course, self.course.visit_of(step));
        let mut parts = self.questions(None, visit);
        if course.agenda.plan.is_discussion {
            let (posts, mut heard) = (course.latest_chapter(), HashSet::new());
            let last_words = posts.iter().rev().filter(|post| heard.insert(post.member)).take(MOST_LAST_WORDS);
            let best = forum::ranked(posts).into_iter().take(POSTS_FOR_THE_VERDICT);
            let chosen = BTreeSet::from_iter(best.chain(last_words).map(|post| post.id))
                .into_iter()
                .map(|id| course.forum.get(id));
            let shown =
                Vec::from_iter(chosen.map(|post| format!("{}\n{}", self.post(post), self.votes(post, visit.seen))));
            let rounds = course.progress().0 as usize + visit.chapter;
            parts.push(prompt!(
                prompts,
                "oasis/verdict",
                count = visit.seen,
                rounds = rounds,
                posts = shown.join("\n\n")
            ));
        } else {
            let work = Vec::from_iter(course.forum.posts[visit.hidden..].iter().map(|post| self.post(post)));
            parts.insert(1, prompt!(prompts, "oasis/posts", posts = work.join("\n\n")));
        }
        [Message::User(parts.join("\n\n"))].into_iter().chain(prompts.steers(&self.run.steers)).collect()
    }

    fn post(&self, post: &Post) -> String {
        let (author, reply_to) =
            (self.course.name(self.run, post), post.reply_to.map(|id| format!(" → #{id}")).unwrap_or_default());
        prompt!(self.prompts, "oasis/post", id = post.id, author = author, reply_to = reply_to, text = post.content)
    }

    fn votes(&self, post: &Post, posts: usize) -> String {
        let [up, down] =
            [Direction::Up, Direction::Down].map(|side| super::report::names(self.run, &post.voters(side, posts)));
        prompt!(self.prompts, "oasis/votes", id = post.id, up = up, down = down)
    }
}
