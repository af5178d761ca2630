//! OpenAI's Chat Completions, which most servers speak, and in which clients speak to us.

mod incoming;
pub(super) mod relay;
pub(super) mod request;
pub(super) mod response;

pub use incoming::ClientRequest;
