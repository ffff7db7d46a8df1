// A large made-up project: ten stories to a file, ten steps to a story.

/** @param {number} file @param {number} story @returns {string[]} */
export function stepsOf(file, story) {
  const page = (file * 10 + story) % 400;
  return [
    `Go to "/section/${page}"`,
    `Type "Guest ${file}-${story}" into the name field ${page}`,
    `Type {data.user.email} into the email field`,
    `Select "Evening" in the arrival select ${page}`,
    `Check the breakfast box`,
    `Only if the cookie banner is visible, click the Accept button`,
    `Click the Save button in the form ${page}`,
    `Remember the text of the booking code as code`,
    `The confirmation ${page} should contain "Code {code}"`,
    `The URL should contain "/done"`,
  ];
}

/** @param {number} files @param {(file: number, stories: string[][]) => [string, string]} write */
export function generate(files, write) {
  const stories = (/** @type {number} */ file) => Array.from({ length: 10 }, (_, story) => stepsOf(file, story));
  return Object.fromEntries(Array.from({ length: files }, (_, file) => write(file, stories(file))));
}

/** @param {number} files @returns {Record<string, string>} */
export function flowProject(files) {
  const flows = generate(files, (file, stories) => [
    `flows/f${file}.flow`,
    stories.map((steps, story) => `scenario: Story ${file}-${story}\n  ${steps.join("\n  ")}\n`).join("\n"),
  ]);
  return { ...flows, "yam.config.yaml": "", "data.yaml": "user: {email: mira@example.com}\n" };
}
