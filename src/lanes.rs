//! One queue for each key, alive only while it has work: items of one key go in order, and keys go side by side.

use std::collections::HashMap;
use std::hash::Hash;
use std::sync::{Arc, Weak};

use futures_util::FutureExt;
use parking_lot::Mutex;
use tokio::sync::{OwnedMutexGuard, mpsc};

/// Boxed, since a channel sets room aside for 32 items at once.
type Open<K, T> = Arc<Mutex<HashMap<K, mpsc::UnboundedSender<Box<T>>>>>;

/// Lanes have no bound of their own: the inbox limits what each person may send, and so all that follows from it.
pub struct Lanes<K, T>(Open<K, T>);

impl<K, T> Default for Lanes<K, T> {
    fn default() -> Self {
        Self(Arc::default())
    }
}

impl<K, T> Clone for Lanes<K, T> {
    fn clone(&self) -> Self {
        Self(Arc::clone(&self.0))
    }
}

impl<K: Clone + Eq + Hash, T> Lanes<K, T> {
    /// Returns the lane if this opened it, and the caller must then serve it.
    #[must_use]
    pub fn push(&self, key: K, item: T) -> Option<Lane<K, T>> {
        let mut opened = None;
        let mut open = self.0.lock();
        let sender = open.entry(key).or_insert_with_key(|key| {
            let (sender, items) = mpsc::unbounded_channel();
            opened = Some(Lane { key: key.clone(), items, open: Arc::clone(&self.0) });
            sender
        });
        let _ = sender.send(Box::new(item));
        opened
    }
}

pub struct Lane<K, T> {
    key: K,
    items: mpsc::UnboundedReceiver<Box<T>>,
    open: Open<K, T>,
}

impl<K: Eq + Hash, T> Lane<K, T> {
    pub async fn next(&mut self) -> Option<T> {
        self.items.recv().await.map(|item| *item)
    }

    /// The next item if one waits. Otherwise the lane closes, and the next push opens another.
    pub fn next_or_close(&mut self) -> Option<T> {
        let mut open = self.open.lock();
        let item = self.items.try_recv().ok().map(|item| *item);
        if item.is_none() {
            open.remove(&self.key);
        }
        item
    }
}

/// As [`Lanes`], for callers who wait for their own turn.
pub struct Turnstiles<K>(Mutex<HashMap<K, Weak<tokio::sync::Mutex<()>>>>);

impl<K> Default for Turnstiles<K> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<K: Eq + Hash> Turnstiles<K> {
    /// The place in the queue is taken now, and not when the future is first polled.
    pub fn enter(&self, key: K) -> impl Future<Output = OwnedMutexGuard<()>> + Send + use<K> {
        let mut all = self.0.lock();
        all.retain(|_, turnstile| turnstile.strong_count() > 0);
        let turnstile = all.get(&key).and_then(Weak::upgrade).unwrap_or_default();
        all.insert(key, Arc::downgrade(&turnstile));
        let mut turn = Box::pin(turnstile.lock_owned());
        let at_once = turn.as_mut().now_or_never();
        async move {
            match at_once {
                Some(guard) => guard,
                None => turn.await,
            }
        }
    }
}
