name: delete repository
method: DELETE
url: /api/v1/repos/ann/{name}
auth: { kind: basic, username: ann, password: "{data.password}" }
expectStatus: [404]
