//! A bot's end of the connection to the referee.

use std::env;
use std::error::Error;
use std::process::ExitCode;

use tokio::sync::mpsc::{UnboundedReceiver, unbounded_channel};
use tokio_stream::wrappers::UnboundedReceiverStream;
use tonic::client::Grpc;
use tonic::transport::Endpoint;
use tonic::{Request, Streaming};
use tonic_prost::ProstCodec;

use crate::Bot;
use crate::proto::{BotMessage, Hello, RefereeMessage, bot_message};
use crate::session::Session;

const PROTOCOL: u32 = 1;
const METHOD: &str = "/president.v1.Referee/PlayLeg";
const NO_REFEREE: &str = "\
This is a President bot: a referee starts it and gives it $ARENA_ADDRESS. To see it play, run this in its folder:

    arena play . lowest greedy thrifty --sandbox none";

/// Connect to the referee and play one leg, on the calling thread. Return the result from `main`.
pub fn run(bot: impl Bot) -> ExitCode {
    match play_leg(bot) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("{error}");
            ExitCode::FAILURE
        }
    }
}

fn play_leg(bot: impl Bot) -> Result<(), Box<dyn Error>> {
    #[cfg(unix)]
    if env::var_os(crate::direct::VARIABLE).is_some() {
        return crate::direct::play_leg(bot);
    }
    let address = env::var("ARENA_ADDRESS").ok().filter(|address| !address.is_empty()).ok_or(NO_REFEREE)?;
    let unreachable = |error: &dyn Error| format!("Cannot reach the referee at {address}: {}", root_cause(error));
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let (replies, outgoing) = unbounded_channel();
    let hello = Hello { protocol: PROTOCOL, token: env::var("ARENA_SEAT_TOKEN").unwrap_or_default() };
    replies.send(BotMessage { kind: Some(bot_message::Kind::Hello(hello)), ..Default::default() })?;
    let mut messages = runtime.block_on(connect(&address, outgoing)).map_err(|error| unreachable(&*error))?;
    let mut session = Session::new(bot);
    // The referee ends a leg by hanging up. The bot thinks outside the runtime, so it may start one of its own.
    while let Ok(Some(message)) = runtime.block_on(messages.message()) {
        if replies.send(session.answer(message)?).is_err() {
            break;
        }
    }
    Ok(())
}

async fn connect(
    address: &str,
    outgoing: UnboundedReceiver<BotMessage>,
) -> Result<Streaming<RefereeMessage>, Box<dyn Error>> {
    let target = if address.starts_with("unix:") { address.to_owned() } else { format!("http://{address}") };
    let mut referee = Grpc::new(Endpoint::from_shared(target)?.connect().await?);
    referee.ready().await?;
    let request = Request::new(UnboundedReceiverStream::new(outgoing));
    Ok(referee.streaming(request, METHOD.parse()?, ProstCodec::default()).await?.into_inner())
}

fn root_cause(error: &dyn Error) -> String {
    error.source().map_or_else(|| error.to_string(), root_cause)
}
