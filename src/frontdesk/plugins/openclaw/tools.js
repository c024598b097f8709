// The same three tools serve every user, so what a user may read is in their results alone.
const strings = (description) => ({ type: "array", items: { type: "string" }, description });

export const TOOLS = {
  describe: {
    label: "List data",
    description:
      "Lists the application's data that this user may read, with each slice's arguments or " +
      "fields, and tells how to write a query. Call it before your first read.",
    parameters: {
      type: "object",
      properties: {
        names: strings("Describe these slices in full."),
        search: { type: "string", description: "Find slices and fields by these words." },
      },
    },
  },
  read: {
    label: "Read data",
    description:
      "Reads one slice of the application's data, as this user. The user sees each table that " +
      "you read. Never guess a figure, and never do arithmetic yourself: let a query do it.",
    parameters: {
      type: "object",
      properties: {
        slice: { type: "string", description: "Its name, from frontdesk_describe." },
        arguments: {
          type: "object",
          additionalProperties: true,
          description: "The slice's arguments or, for a dataset, a query.",
        },
      },
      required: ["slice"],
    },
  },
  compute: {
    label: "Compute",
    description:
      "Sums, filters, joins or pages all the rows of tables that were read in this " +
      "conversation, and does arithmetic. frontdesk_describe tells how to write the query.",
    parameters: {
      type: "object",
      additionalProperties: true,
      properties: {
        from: { type: "string", description: "A table's name, such as r1." },
        select: strings("Formulas, spelled as in PostgreSQL."),
        where: { type: "string" },
        having: { type: "string" },
        order: strings("Such as: revenue desc"),
        limit: { type: "integer" },
        offset: { type: "integer", description: "Alone with from: the next rows of that table." },
      },
    },
  },
};
