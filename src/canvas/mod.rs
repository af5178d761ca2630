//! The canvas, as every door sees it: its files, its address, and the links that sign a person in.

mod files;
pub mod sign_in;

use std::net::SocketAddr;

use url::Url;

pub use self::files::Files;
use crate::addresses;
use crate::config::CanvasSettings;
use crate::current::Current;
use crate::tunnel::Tunnel;

pub struct Canvas {
    pub files: Files,
    pub tunnel: Tunnel,
    /// Where the main listener is, once it listens.
    pub local: Current<Option<SocketAddr>>,
}

impl Canvas {
    pub fn new(settings: &CanvasSettings) -> Self {
        Self { files: Files(settings.folder.clone()), tunnel: Tunnel::new(settings), local: Current::default() }
    }

    /// The public address if there is one, or else the listener's own.
    pub fn url(&self) -> Option<Url> {
        self.public_url().or_else(|| self.local_url())
    }

    /// Where the canvas can be reached from anywhere, for as long as it can.
    pub fn public_url(&self) -> Option<Url> {
        self.tunnel.state().url().cloned()
    }

    /// A listener on all of the machine's addresses goes by the first name that the operator has given it.
    fn local_url(&self) -> Option<Url> {
        let address = self.local.get()?;
        let name = self.tunnel.settings.hosts.first().filter(|_| address.ip().is_unspecified());
        name.map_or_else(|| addresses::own(address), |name| format!("http://{name}:{}", address.port())).parse().ok()
    }
}
