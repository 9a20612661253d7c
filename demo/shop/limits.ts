export const MAX_NAME_LENGTH = 60;
export const MAX_TEXT_LENGTH = 200;
