//! The posts and votes that a run's log amounts to.

use std::cmp::Reverse;

use super::post::{Direction, Draft};
use crate::runs::StepId;

/// Past either, the older half of the posts is no longer shown to experts. It goes in one jump, so that prompts keep
/// their start in between.
const MOST_SHOWN: usize = 200;
const MOST_SHOWN_BYTES: usize = 400 << 10;

pub struct Post {
    /// From 1, in the order of posting.
    pub id: usize,
    pub step: StepId,
    /// A place in the pool. `None` for a manual post.
    pub member: Option<usize>,
    pub content: String,
    pub reply_to: Option<usize>,
    /// On it.
    pub votes: Vec<Vote>,
    /// The votes that came with it, by post.
    pub cast: Vec<(usize, Direction)>,
    /// Of all posts up to and with this one.
    bytes_so_far: usize,
}

pub struct Vote {
    pub member: usize,
    pub direction: Direction,
    /// The post that it came with.
    pub with: usize,
}

impl Post {
    /// As they stood when there were `posts` posts, in the pool's order.
    pub fn voters(&self, direction: Direction, posts: usize) -> Vec<usize> {
        let votes = self.votes.iter().filter(|vote| vote.direction == direction && vote.with <= posts);
        let mut voters: Vec<usize> = votes.map(|vote| vote.member).collect();
        voters.sort_unstable();
        voters
    }

    pub fn count(&self, direction: Direction) -> usize {
        self.votes.iter().filter(|vote| vote.direction == direction).count()
    }

    fn rank(&self) -> Reverse<isize> {
        Reverse(self.count(Direction::Up).cast_signed() - self.count(Direction::Down).cast_signed())
    }
}

#[derive(Default)]
pub struct Forum {
    pub posts: Vec<Post>,
    /// How many of the first posts are no longer shown.
    pub hidden: usize,
}

impl Forum {
    pub fn get(&self, id: usize) -> &Post {
        &self.posts[id - 1]
    }

    /// Its author had read `seen` posts, and can vote on and answer no later one.
    pub fn discuss(&mut self, step: StepId, member: usize, seen: usize, mut draft: Draft) -> usize {
        let (id, read) = (self.posts.len() + 1, &mut self.posts[..seen]);
        let is_others = |post: &Post| post.member != Some(member);
        draft.votes.retain(|&(target, direction)| {
            let post = read.get_mut(target.wrapping_sub(1));
            let post = post.filter(|post| is_others(post) && post.votes.iter().all(|vote| vote.member != member));
            post.map(|post| post.votes.push(Vote { member, direction, with: id })).is_some()
        });
        let named = draft.reply_to.and_then(|target| read.get(target.wrapping_sub(1))).filter(|post| is_others(post));
        draft.reply_to =
            named.or_else(|| read.iter().rev().take(MOST_SHOWN).find(|post| is_others(post))).map(|post| post.id);
        self.add(step, Some(member), draft)
    }

    /// Returns the post's id.
    pub fn add(&mut self, step: StepId, member: Option<usize>, Draft { content, reply_to, votes }: Draft) -> usize {
        let (id, bytes_so_far) = (self.posts.len() + 1, self.bytes_of_first(self.posts.len()) + content.len());
        self.posts.push(Post { id, step, member, content, reply_to, votes: Vec::new(), cast: votes, bytes_so_far });
        if self.shows_more_than(1) {
            while self.shows_more_than(2) && self.hidden + 1 < id {
                self.hidden += 1;
            }
        }
        id
    }

    fn shows_more_than(&self, share: usize) -> bool {
        let bytes = self.bytes_of_first(self.posts.len()) - self.bytes_of_first(self.hidden);
        self.posts.len() - self.hidden > MOST_SHOWN / share || bytes > MOST_SHOWN_BYTES / share
    }

    fn bytes_of_first(&self, posts: usize) -> usize {
        self.posts[..posts].last().map_or(0, |post| post.bytes_so_far)
    }
}

/// Best score first, and the earlier of equals.
pub fn ranked(posts: &[Post]) -> Vec<&Post> {
    let mut ranked: Vec<&Post> = posts.iter().collect();
    ranked.sort_by_cached_key(|post| post.rank());
    ranked
}

pub fn best(posts: &[Post]) -> Option<&Post> {
    posts.iter().min_by_key(|post| post.rank())
}

/// Whether the best post has the votes of seven experts in ten.
pub fn agrees(posts: &[Post], experts: usize) -> bool {
    best(posts).is_some_and(|best| best.count(Direction::Up) * 10 >= experts.max(1) * 7)
}
