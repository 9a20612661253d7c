/** Outlines in Markdown. What stands in square brackets is for the writer to replace. */
export const TEMPLATES = {
  research: `# [Subject]

[Date] · [Author]

## Summary

[The answer and its main reason, in a few sentences.]

## Question and method

[What was asked, and where and how it was looked into.]

## Findings

### [A finding, as a statement]

[The evidence, with the number of its source.]

## Open questions

- [What is uncertain, or where sources disagree.]

## Recommendations

1. [What to do, and why.]

## Sources

1. [Title, address and date]
`,
  comparison: `# [Option A] or [Option B]

[Date] · [Author]

## Recommendation

[Which to choose, and what would change that.]

## What matters

- [A criterion, and why it counts.]

## Side by side

| Criterion | [Option A] | [Option B] |
| --- | --- | --- |
| [Criterion] | [Fact] | [Fact] |

## Risks

- [What could go wrong with the choice.]

## Sources

1. [Title, address and date]
`,
  status: `# [Project]: status

[Period] · [Author]

**[On track, at risk or late].** [The reason, in one sentence.]

## Done

- [A result.]

## Next

| Task | Owner | Due |
| --- | --- | --- |
| [Task] | [Owner] | [Date] |

## Risks and decisions needed

- [What is in the way, and who can clear it.]
`,
  meeting: `# [Meeting]

[Date] · [Who attended]

## Decisions

- [What was decided, and why.]

## Actions

- [ ] [Task, owner and due date]

## Discussion

### [Topic]

[The points that were made.]
`,
} as const;
