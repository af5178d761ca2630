//! The one HTTP listener. It serves the bots whose platforms call us, and is opened only for them.

use std::net::SocketAddr;

use axum::Router;
use axum::serve::ListenerExt;
use tokio::net::TcpListener;

use crate::bots::Bots;

pub fn path_of(bot: &str) -> String {
    format!("/bots/{bot}")
}

pub async fn start(address: SocketAddr, bots: &Bots) -> std::io::Result<()> {
    let endpoints = bots.0.iter().filter_map(|bot| Some((path_of(bot.name()), bot.courier.channel().endpoint()?)));
    let router = endpoints.fold(Router::new(), |router, (path, endpoint)| router.route(&path, endpoint));
    if router.has_routes() {
        let listener = TcpListener::bind(address).await?;
        tracing::info!("Listening on http://{}", listener.local_addr()?);
        let listener = listener.tap_io(|connection| drop(connection.set_nodelay(true)));
        tokio::spawn(axum::serve(listener, router).into_future());
    }
    Ok(())
}
