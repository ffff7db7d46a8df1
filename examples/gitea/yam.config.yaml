app:
  baseUrl: http://127.0.0.1:3917
  start: [./serve.sh, "3917"]
run:
  signIn: Sign in as Ann
  failOn: [pageError, serverError]
  profiles:
    desktop: {}
    phone: { device: Pixel 7 }
users:
  bob:
    signIn: Sign in
    inputs: { name: bob }
