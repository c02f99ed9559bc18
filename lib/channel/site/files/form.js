// Gives each place on a form a button that asks the browser, and a map if there are tiles.

/**
 * @param {HTMLElement} place
 * @param {(latitude: number, longitude: number) => void} choose
 */
function addLocator(place, choose) {
  const button = document.createElement('button');
  const status = document.createElement('p');
  button.type = 'button';
  button.textContent = 'Use where I am';
  status.setAttribute('role', 'status');
  button.addEventListener('click', () => {
    status.textContent = 'Asking your browser…';
    navigator.geolocation.getCurrentPosition(({ coords }) => {
      status.textContent = '';
      choose(coords.latitude, coords.longitude);
    }, () => {
      status.textContent = window.isSecureContext ? 'Your browser did not say where you are.'
        : 'Browsers say where you are only to sites with https.';
    }, { timeout: 30000 });
  });
  place.append(button, status);
}

/**
 * @param {HTMLElement} place
 * @param {(latitude: number, longitude: number) => void} choose
 * @returns {(position: number[]) => void} Marks a position, and brings it into view.
 */
function addMap(place, choose) {
  const { tiles, credit, area } = place.dataset;
  const node = document.createElement('div');
  node.className = 'map';
  node.setAttribute('aria-label', 'Map. Click on it to choose the place.');
  place.append(node);
  const map = L.map(node, { maxZoom: 19, scrollWheelZoom: false });
  // Leaflet takes the credit as markup.
  const words = document.createElement('span');
  words.textContent = credit || '';
  map.attributionControl.setPrefix('');
  L.tileLayer(tiles, { attribution: words.innerHTML, maxZoom: 19 }).addTo(map);
  map.fitBounds(area ? JSON.parse(area) : [[-55, -150], [70, 170]], { maxZoom: 13 });
  map.on('click', (/** @type {any} */ event) => {
    const { lat, lng } = event.latlng.wrap();
    choose(lat, lng);
  });
  const marker = L.circleMarker([0, 0], { radius: 8, color: '#d33', interactive: false });
  return position => {
    marker.setLatLng(position).addTo(map);
    if (!map.getBounds().contains(position)) map.panTo(position, { animate: false });
  };
}

/** @param {HTMLElement} place It holds the inputs of a latitude and a longitude. */
function enhance(place) {
  const inputs = [...place.querySelectorAll('input')];
  /** @type {(...position: number[]) => void} */
  const choose = (...position) => {
    inputs.forEach((input, axis) => { input.value = position[axis].toFixed(4); });
    place.dispatchEvent(new Event('change'));
  };
  addLocator(place, choose);
  if (!place.dataset.tiles) return;
  const mark = addMap(place, choose);
  const follow = () => {
    const position = inputs.map(input => parseFloat(input.value.replace(',', '.')));
    if (Math.abs(position[0]) <= 90 && Math.abs(position[1]) <= 180) mark(position);
  };
  place.addEventListener('change', follow);
  follow();
}

for (const place of document.querySelectorAll('.place')) {
  enhance(/** @type {HTMLElement} */ (place));
}
