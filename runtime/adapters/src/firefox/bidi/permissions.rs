//! BiDi sets a permission for one origin, so each origin gets the session's as it is loaded.

use futures_util::future::{JoinAll, join_all};
use serde_json::{Value, json};
use url::Url;

use super::{Bidi, Owner};
use crate::connect::connection::Connection;
use crate::web::protocol::Pending;

/// Sends the commands now. Their replies need not be awaited.
pub(in crate::firefox) fn set_for(owner: &Owner, connection: &Connection, address: &str) -> JoinAll<Pending<Value>> {
    let origin = Url::parse(address).ok().map(|url| url.origin()).filter(url::Origin::is_tuple);
    let mut replies = Vec::new();
    for origin in origin.iter() {
        for (permission, is_granted) in owner.world.settings().emulation.permissions {
            let set = json!({
                "descriptor": {"name": permission.as_str()},
                "state": if is_granted { "granted" } else { "denied" },
                "origin": origin.ascii_serialization(),
                "userContext": owner.user_context,
            });
            replies.push(connection.call("permissions.setPermission", set));
        }
    }
    join_all(replies)
}
