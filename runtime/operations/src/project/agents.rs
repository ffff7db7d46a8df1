//! The files that tell coding agents of Yam.

use std::path::Path;

use serde_json::{Value, json};
use yam_formats::{Problem, disk};

const SKILL: &str = include_str!("../../../../docs/skill.md");
const SERVERS: &str = ".mcp.json";
/// Hosts look for skills in one or the other.
const SKILL_FILES: [&str; 2] = [".agents/skills/yam/SKILL.md", ".claude/skills/yam/SKILL.md"];

/// The files to write. What a person has there already stays: other servers, their own entry for Yam, their own skill.
pub(super) fn files(root: &Path) -> Result<Vec<(String, Vec<u8>)>, Problem> {
    let mut files: Vec<(String, Vec<u8>)> = Vec::new();
    let mut servers = existing_servers(&root.join(SERVERS))?;
    if servers["mcpServers"].get("yam").is_none() {
        servers["mcpServers"]["yam"] = server_entry(root);
        files.push((SERVERS.to_owned(), format!("{servers:#}\n").into()));
    }
    files.extend(
        SKILL_FILES.into_iter().filter(|path| !root.join(path).exists()).map(|path| (path.to_owned(), SKILL.into())),
    );
    Ok(files)
}

/// A Yam that npm has installed into the project is not on the host's `PATH`.
fn server_entry(root: &Path) -> Value {
    if root.ancestors().any(|folder| folder.join("node_modules/.bin/yam-mcp").exists()) {
        json!({"command": "npx", "args": ["--no-install", "yam-mcp", "."]})
    } else {
        json!({"command": "yam", "args": ["mcp", "."]})
    }
}

fn existing_servers(path: &Path) -> Result<Value, Problem> {
    let unusable = |why: String| {
        Problem::usage(
            "bad-mcp-json",
            format!("cannot add to {}: {why}", path.display()),
            "mend that file, or move it away",
        )
    };
    let text =
        if path.exists() { disk::read_text(path).map_err(|error| unusable(error.to_string()))? } else { String::new() };
    if text.trim().is_empty() {
        return Ok(json!({}));
    }
    let servers: Value = serde_json::from_str(&text).map_err(|error| unusable(error.to_string()))?;
    if !servers.is_object() || servers.get("mcpServers").is_some_and(|listed| !listed.is_object()) {
        return Err(unusable("it is not an object with `mcpServers`".to_owned()));
    }
    Ok(servers)
}
