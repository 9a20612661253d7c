export interface Product {
  id: string;
  name: string;
  latin: string;
  /** In whole dollars. */
  price: number;
  stock: number;
  light: 'Low light' | 'Bright shade' | 'Full sun';
  water: string;
  petSafe: boolean;
  blurb: string;
}

export const FREE_DELIVERY_FROM = 60;
const DELIVERY_PRICE = 6;

export const PRODUCTS: readonly Product[] = [
  {
    id: 'boston-fern',
    name: 'Boston fern',
    latin: 'Nephrolepis exaltata',
    price: 24,
    stock: 31,
    light: 'Bright shade',
    water: 'Twice a week',
    petSafe: true,
    blurb: 'A fountain of soft fronds that is happiest in a steamy bathroom.',
  },
  {
    id: 'snake-plant',
    name: 'Snake plant',
    latin: 'Dracaena trifasciata',
    price: 29,
    stock: 44,
    light: 'Low light',
    water: 'Every three weeks',
    petSafe: false,
    blurb: 'Upright, gold-edged and almost impossible to upset.',
  },
  {
    id: 'money-plant',
    name: 'Money plant',
    latin: 'Pilea peperomioides',
    price: 18,
    stock: 26,
    light: 'Bright shade',
    water: 'Once a week',
    petSafe: true,
    blurb: 'Coin-shaped leaves, and offshoots enough to give to all your friends.',
  },
  {
    id: 'candle-cactus',
    name: 'Candle cactus',
    latin: 'Myrtillocactus geometrizans',
    price: 22,
    stock: 7,
    light: 'Full sun',
    water: 'Once a month',
    petSafe: false,
    blurb: 'A small piece of desert for your sunniest sill.',
  },
  {
    id: 'rubber-plant',
    name: 'Rubber plant',
    latin: 'Ficus elastica',
    price: 38,
    stock: 12,
    light: 'Bright shade',
    water: 'Once a week',
    petSafe: false,
    blurb: 'Broad, glossy leaves on a stem that will one day reach the ceiling.',
  },
  {
    id: 'string-of-pearls',
    name: 'String of pearls',
    latin: 'Curio rowleyanus',
    price: 21,
    stock: 5,
    light: 'Full sun',
    water: 'Every two weeks',
    petSafe: false,
    blurb: 'Strands of green beads that pour over the edge of a shelf.',
  },
  {
    id: 'zz-plant',
    name: 'ZZ plant',
    latin: 'Zamioculcas zamiifolia',
    price: 32,
    stock: 19,
    light: 'Low light',
    water: 'Every three weeks',
    petSafe: false,
    blurb: 'Keeps its shine in the corner where everything else gave up.',
  },
  {
    id: 'zebra-succulent',
    name: 'Zebra succulent',
    latin: 'Haworthiopsis attenuata',
    price: 14,
    stock: 38,
    light: 'Bright shade',
    water: 'Every two weeks',
    petSafe: true,
    blurb: 'A striped rosette that fits beside a keyboard.',
  },
];

export function findProduct(id: unknown): Product | undefined {
  return PRODUCTS.find((product) => product.id === id);
}

/** Its error lists the ids, so that a model can try again. */
export function getProduct(id: unknown): Product {
  const product = findProduct(id);
  if (!product) throw new Error(`There is no such product. The ids are ${PRODUCTS.map(({ id }) => id).join(', ')}.`);
  return product;
}

export function searchProducts(query: string): Product[] {
  const words = query.toLowerCase().split(/\s+/);
  return PRODUCTS.filter(({ name, latin, light, petSafe, blurb }) => {
    const text = `${name} ${latin} ${light} ${petSafe ? 'pet safe' : ''} ${blurb}`.toLowerCase();
    return words.every((word) => text.includes(word));
  });
}

export function deliveryCost(subtotal: number): number {
  return subtotal === 0 || subtotal >= FREE_DELIVERY_FROM ? 0 : DELIVERY_PRICE;
}
