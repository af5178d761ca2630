//! A topic's posts with who voted on them, and where in its plan each turn belongs.

use serde::Serialize;
use utoipa::ToSchema;

use super::course::Item;
use super::post::Direction;
use super::{Workflow, forum};
use crate::runs::{Run, StepId};

#[derive(Default, Serialize, ToSchema)]
#[schema(as = RunPost)]
pub struct Post {
    /// From 1.
    pub id: usize,
    #[schema(required)]
    pub step: Option<usize>,
    /// With none, the content has a heading of its own.
    #[schema(required)]
    pub author: Option<String>,
    /// Markdown.
    pub content: String,
    #[schema(required)]
    pub reply_to: Option<usize>,
    /// The names of those who voted so.
    pub up: Vec<String>,
    pub down: Vec<String>,
}

#[derive(Default, Serialize, ToSchema)]
#[schema(as = PlanPlace)]
pub struct Place {
    /// As `/topics` numbers its steps. The turns of a group share one.
    #[schema(required)]
    number: Option<usize>,
    /// A place in `plan`, from 0. The verdict has none.
    #[schema(required)]
    node: Option<usize>,
    #[schema(required)]
    node_id: Option<String>,
}

impl Workflow {
    pub fn threads(&self, run: &Run) -> Vec<Post> {
        let course = self.course(run);
        let post = |post: &forum::Post| {
            let name = |member: usize| run.brief.cast[member].name.clone();
            let [up, down] = [Direction::Up, Direction::Down]
                .map(|side| post.voters(side, usize::MAX).into_iter().map(name).collect());
            let (author, content) = (Some(course.name(run, post).to_owned()), post.content.clone());
            Post { id: post.id, step: Some(post.step), author, content, reply_to: post.reply_to, up, down }
        };
        course.forum.posts.iter().map(post).collect()
    }

    pub fn place(&self, run: &Run, step: StepId) -> Place {
        let course = self.course(run);
        let Some(turn) = course.turns.get(step) else { return Place::default() };
        let node = if let Item::Node(node) = course.visits[turn.visit].item { Some(node) } else { None };
        Place {
            number: Some(turn.visit + 1),
            node,
            node_id: node.and_then(|node| self.agenda.plan.nodes[node].id.clone()),
        }
    }
}
