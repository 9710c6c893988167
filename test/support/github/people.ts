// Who may do what. A login that is not listed is a stranger, who can read a public repository.

/** The token's user. */
export const VIEWER = 'maintainer';

const PEOPLE = new Map([
  ['maintainer', { permission: 'admin', association: 'MEMBER' }],
  ['colleague', { permission: 'write', association: 'COLLABORATOR' }],
  ['reader', { permission: 'read', association: 'MEMBER' }],
]);

export const person = (login) => PEOPLE.get(login) ?? { permission: 'read', association: 'NONE' };
export const canWrite = (login) => person(login).permission !== 'read';
