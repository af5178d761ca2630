//! The posts and votes that a panel's log amounts to.

use std::cmp::Reverse;

use super::moderator;
use super::post::{self, Direction};
use crate::runs::Run;

pub struct Post {
    /// From 1, in the order of posting.
    pub id: usize,
    pub author: usize,
    pub round: u32,
    pub content: String,
    pub reply_to: Option<usize>,
    /// The experts who voted each way.
    pub up: Vec<usize>,
    pub down: Vec<usize>,
}

pub struct Forum {
    pub posts: Vec<Post>,
}

impl Forum {
    /// The forum as it stood after `last_round`.
    pub fn read(run: &Run, last_round: u32) -> Self {
        let mut posts: Vec<Post> = Vec::new();
        for (step, reply) in run.replies() {
            let (author, round) = (run.step(step).agent, run.step(step).round);
            if author == moderator(run) || round > last_round {
                continue;
            }
            let draft = post::parse(&reply.text);
            // Posts of the same round were written at the same time, so this expert cannot have read them.
            let has_read = |post: &Post| post.author != author && post.round < round;
            for (id, direction) in draft.votes {
                let target = posts.iter_mut().find(|post| post.id == id && has_read(post));
                if let Some(post) = target.filter(|post| !post.up.contains(&author) && !post.down.contains(&author)) {
                    let side = if direction == Direction::Up { &mut post.up } else { &mut post.down };
                    side.insert(side.partition_point(|&voter| voter < author), author);
                }
            }
            let read = || posts.iter().filter(|post| has_read(post)).map(|post| post.id);
            let reply_to = read().find(|&id| Some(id) == draft.reply_to).or_else(|| read().next_back());
            let (id, content) = (posts.len() + 1, draft.content);
            posts.push(Post { id, author, round, content, reply_to, up: Vec::new(), down: Vec::new() });
        }
        Self { posts }
    }

    /// Best score first, and the earlier of equals.
    pub fn ranked(&self) -> Vec<&Post> {
        let mut ranked: Vec<&Post> = self.posts.iter().collect();
        ranked.sort_by_key(|post| Reverse(post.up.len().cast_signed() - post.down.len().cast_signed()));
        ranked
    }

    /// Whether the best post has the votes of seven experts in ten.
    pub fn agrees(&self, experts: usize) -> bool {
        self.ranked().first().is_some_and(|best| best.up.len() * 10 >= experts * 7)
    }
}
