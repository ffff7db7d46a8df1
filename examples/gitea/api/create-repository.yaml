name: create repository
method: POST
url: /api/v1/user/repos
auth: { kind: basic, username: ann, password: "{data.password}" }
json: { name: "{name}", auto_init: true }
