//! The way from a webhook's route to the task that stores what arrives, and the word back.

use tokio::sync::{Mutex, mpsc, oneshot};

/// With where to say whether it is stored.
type Delivery<T> = (T, oneshot::Sender<bool>);

pub type Waiting<T> = Mutex<mpsc::Receiver<Delivery<T>>>;

pub struct Deliveries<T>(mpsc::Sender<Delivery<T>>);

impl<T> Deliveries<T> {
    pub fn new(most_waiting: usize) -> (Self, Waiting<T>) {
        let (sender, waiting) = mpsc::channel(most_waiting);
        (Self(sender), waiting.into())
    }

    /// Says whether it is stored, and so may be acknowledged.
    pub async fn store(&self, update: T) -> bool {
        let (done, stored) = oneshot::channel();
        self.0.send((update, done)).await.is_ok() && stored.await == Ok(true)
    }
}
